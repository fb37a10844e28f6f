#pragma once

// What kind of time a region is, in every format that we read.

#include "model/definitions.hpp"

namespace froom {

/// An annotation only labels time: it makes nothing busy, is never a hot spot, and its time is that of the call around.
enum class Activity : std::uint8_t { work, communication, synchronisation, io, idle, annotation };
inline constexpr std::size_t activity_count = 6;

/// "work", "communication", "synchronisation", "io", "idle" or "annotation".
std::string_view name_of(Activity activity);
/// Takes any letter case, and also "I/O" and "synchronization".
std::optional<Activity> activity_named(std::string_view name);

/// `ccl` is a library of collectives: NCCL, RCCL, gloo or Horovod. `gpu_api` is the host's side of CUDA, HIP, OpenCL
/// or OpenACC. A runtime's region may well be work, as an OpenMP loop is.
enum class Runtime : std::uint8_t { none, mpi, openmp, ccl, gpu_api };

/// A `step` spans one step of the program, as PyTorch's ProfilerStep#N does. Each N has a region of its own.
enum class Construct : std::uint8_t { call, kernel, copy, fill, step };

struct RegionKind {
    Activity activity = Activity::work;
    Runtime runtime = Runtime::none;
    Construct construct = Construct::call;

    /// For a region on a device's stream. Not every tracer marks its kernels, so this asks for less than `construct`.
    [[nodiscard]] bool keeps_device_busy() const {
        return activity != Activity::idle && activity != Activity::annotation &&
               (activity != Activity::synchronisation || construct != Construct::call);
    }
    friend auto operator<=>(const RegionKind&, const RegionKind&) = default;
};

/// The kind of each region: what the trace remembers of it, or else what its name, role and paradigm say.
class RegionKinds {
public:
    RegionKinds() = default;
    explicit RegionKinds(const Definitions& definitions);

    /// Plain work for UNDEFINED.
    [[nodiscard]] RegionKind operator[](Ref<Region> region) const {
        return region.id < kinds_.size() ? kinds_[region.id] : RegionKind();
    }
    void set(Ref<Region> region, Activity activity) { kinds_.at(region.id).activity = activity; }
    /// Regions that are plain work here take their kind from `other`, which has the same ids.
    void refine(const RegionKinds& other);

    /// Makes a trace with the same region ids remember these kinds, whatever its regions are called by now. OTF2 has no
    /// region properties, so they are groups of regions, named as in "FROOM::REGIONS communication ccl kernel".
    void store_in(Definitions& definitions) const;

    FROOM_FIELDS(kinds_)

private:
    std::vector<RegionKind> kinds_;
};

} // namespace froom
