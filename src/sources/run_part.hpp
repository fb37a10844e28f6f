#pragma once

// A file that holds only some ranks of a run, as the profiles of PyTorch and Nsight Systems do. It cannot know which
// others are given, so its communicators are defined, and its calls paired, once all files are read.

#include "io/scratch.hpp"
#include "model/definitions.hpp"
#include "model/stream.hpp"

#include <otf2/OTF2_Events.h>

#include <map>

namespace froom::sources {

/// A communicator that the files of a run know by one name. Its members are the processes that name it.
struct SharedComm {
    std::string name;
    OTF2_Paradigm paradigm{};
    /// The log does not tell who takes part, so only calls that end together are paired.
    bool is_guess = false;
    /// By their positions in `RunPart::Facts::processes`: their numbers in it, or `undefined32` for their ranks.
    std::map<std::uint32_t, std::uint32_t> members;
    FROOM_FIELDS(name, paradigm, is_guess, members)
};

/// A collective, send or receive that becomes events only if its partners are found.
struct SharedCall {
    Nanoseconds begin = 0;
    Nanoseconds end = 0;
    /// When the host asked for it, which decides its step.
    Nanoseconds issued = 0;
    /// These two are positions in the `RunPart::Facts`.
    std::uint32_t comm = 0;
    std::uint32_t process = 0;
    /// The rank in the run of its peer or root.
    std::uint32_t peer = undefined32;
    /// MpiCollectiveEnd, MpiSend or MpiRecv.
    EventType type = EventType::MpiCollectiveEnd;
    OTF2_CollectiveOp op = OTF2_COLLECTIVE_OP_BARRIER;
};

struct RunPart {
    /// In the part's events, the n-th shared communicator has this id plus n.
    static constexpr std::uint32_t first_comm = 1U << 30U;

    struct Process {
        Ref<Location> master;
        /// `undefined32` if the file does not tell.
        std::uint32_t rank = undefined32;
        FROOM_FIELDS(master, rank)
    };
    struct Facts {
        /// What the files of one run have in common.
        std::string job;
        /// On the wall clock, if the file has one.
        Nanoseconds first = 0;
        Nanoseconds last = 0;
        std::vector<Process> processes;
        std::vector<SharedComm> comms;
        /// The streams of each device, by what tells it from all others of the run.
        std::map<std::string, std::vector<Ref<Location>>> devices;
        FROOM_FIELDS(job, first, last, processes, comms, devices)
    };
    /// What the joining finds. The part's streams follow it.
    struct Partners {
        /// For each shared communicator, the ascending numbers of its members.
        std::vector<std::vector<std::uint32_t>> ranks;
        /// For each call.
        std::vector<bool> is_paired;
    };

    Facts facts;
    /// What takes the times below to the wall clock.
    Nanoseconds epoch = 0;
    io::ScratchArray<SharedCall> calls{io::Scratch::default_memory / 16};
    /// The number of each step of the program, by its start.
    std::map<Nanoseconds, std::int64_t> steps;
    std::shared_ptr<Partners> partners = std::make_shared<Partners>();
};

/// The events of a part's location, with peers counted in their communicators, and without those that have no partner.
/// An event of a SharedCall has the call's position as its last value.
std::shared_ptr<const EventSource> among_partners(std::shared_ptr<const EventSource> events, const RunPart& part,
                                                  const std::string& label);

} // namespace froom::sources
