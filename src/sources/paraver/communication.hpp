#pragma once

#include "sources/log/log_builder.hpp"

namespace froom::sources::paraver {

/// What a trace tells of a thread in the records of others: a message is one record for both its ends, and only the
/// root of a collective knows that it is. These are set aside, and woven into the streams as they are read.
class Communication {
public:
    struct End {
        /// Of one moment, a receive ends a call, and the others begin one.
        enum class Kind : std::uint8_t { receive, post, send };

        Nanoseconds time = 0;
        /// The number of the message.
        std::uint64_t order = 0;
        std::uint64_t bytes = 0;
        logs::TrackId track{};
        std::uint32_t tag = 0;
        /// UNDEFINED between two threads of a task. That is a flow, whose peer is a track.
        Ref<Comm> comm;
        std::uint32_t peer = 0;
        Kind kind{};

        [[nodiscard]] std::uint32_t bucket() const { return static_cast<std::uint32_t>(track); }
        friend bool operator<(const End& a, const End& b) {
            return std::tie(a.track, a.time, a.kind, a.order) < std::tie(b.track, b.time, b.kind, b.order);
        }
    };

    explicit Communication(logs::LogBuilder& log);

    void add(const End& end);

    /// What stands for the root of a communicator's n-th rooted collective, in the events and in `set_root`.
    std::uint32_t root_slot(Ref<Comm> comm, std::uint64_t number);
    void set_root(std::uint32_t slot, std::uint32_t rank);

    /// Finishes the log.
    Trace finish(const logs::Format& format, std::optional<Nanoseconds> epoch);

    struct Store;

private:
    logs::LogBuilder& log_;
    io::ExternalSort<End> ends_;
    std::shared_ptr<Store> store_;
    /// The slots are given out in blocks.
    std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> blocks_;
    std::uint32_t slots_ = 0;
};

} // namespace froom::sources::paraver
