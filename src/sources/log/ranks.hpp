#pragma once

#include "sources/log/tree.hpp"
#include "sources/run_part.hpp"

namespace froom::sources::logs {

/// The operation that a name such as MPI_Allreduce, gloo:all_reduce or ncclKernel_AllReduce_RING stands for.
std::optional<OTF2_CollectiveOp> collective_named(std::string_view name);
/// Whether a kernel is one of NCCL or RCCL.
bool is_ccl_kernel_name(std::string_view name);

/// The runs, ranks and communicators of a log. A process is a rank once it has a `Process::rank`, or is a member here.
class Ranks {
public:
    Ranks(Catalog& catalog, Tree& tree) : catalog_(catalog), tree_(tree) {}

    /// For a log of several programs; see `Process::run`.
    void name_run(std::uint32_t run, std::string_view name) { run_names_[run] = name; }
    /// An MPI communicator of a log that has all its ranks. Events name peers by their position in `members`.
    Ref<Comm> communicator(std::string_view name, std::vector<ProcessId> members);

    /// Makes the log a RunPart. `job` is what the files of one run have in common.
    void part_of(std::string job) { part_.facts.job = std::move(job); }
    /// Makes a process a rank of the part, even if its number is not known. Returns its position there.
    std::uint32_t enrol(ProcessId process);
    /// Makes a process a member of a communicator across files. Events name peers by their `number` in it or, if
    /// that is not given, by their rank in the run.
    Ref<Comm> shared(const SharedComm& comm, ProcessId member, std::uint32_t number = undefined32);
    /// Takes the host's slices, of which some mark the steps of the program.
    void note_step(std::string_view name, Nanoseconds start);
    /// Returns its position.
    std::uint64_t add(const SharedCall& call);

    /// For the builder, once the tracks have their lanes: gives each rank a location, even if it has no events.
    void complete_tree();
    /// For the builder, once the tracks have their locations. `origin` is the time that has become tick 0.
    void define(Trace& trace, Nanoseconds origin, const std::string& label);
    /// For the builder, at last. Nothing if the log is no part.
    std::optional<RunPart> take_part(const Clock& clock, Nanoseconds origin);

private:
    void define_mpi();
    void define_standings(Nanoseconds origin);
    void define_part(Trace& trace, const std::string& label);

    Catalog& catalog_;
    Tree& tree_;
    std::map<std::uint32_t, std::string> run_names_;
    std::map<Ref<Comm>, std::vector<ProcessId>> members_;
    std::map<ProcessId, TrackId> masters_;
    RunPart part_;
    std::map<ProcessId, std::uint32_t> enrolled_;
    std::map<std::string, std::uint32_t> shared_;
    bool uses_mpi_ = false;
};

} // namespace froom::sources::logs
