#pragma once

#include "analysis/context.hpp"
#include "operators/common/paged_array.hpp"

namespace froom::operators {

/// Flat records on their way to other ranks. They travel in rounds, so memory does not grow with their number.
template <class T>
class Outbox {
public:
    void add(const T& record) { records_.change(count_++) = record; }

    /// Collective: hands each record to `receive` on the rank `rank_of(record)`, in no particular order.
    template <class RankOf, class Receive>
    void deliver(parallel::World& world, RankOf rank_of, Receive receive) {
        // All ranks may write to one, so together they send no more than one can hold.
        const std::uint64_t round = std::max<std::uint64_t>(256, (1U << 17U) / static_cast<unsigned>(world.size()));
        for (std::uint64_t next = 0; world.any(next < count_);) {
            std::map<int, std::vector<T>> parcels;
            for (const std::uint64_t end = std::min(count_, next + round); next < end; ++next) {
                const T record = records_.get(next);
                parcels[rank_of(record)].push_back(record);
            }
            for (const auto& [sender, parcel] : world.exchange(std::move(parcels))) {
                for (const T& record : parcel) {
                    receive(record);
                }
            }
        }
    }

    /// Collective: the same, to the rank that reads `record.location`.
    template <class Receive>
    void deliver_to_readers(parallel::World& world, const Trace& trace, Receive receive) {
        std::vector<std::pair<std::uint64_t, int>> own;
        for (const Stream& stream : trace.streams) {
            own.emplace_back(stream.location.id, world.rank());
        }
        std::vector<int> readers;
        for (const auto& [location, rank] : world.concatenate(std::move(own))) {
            readers.resize(std::max<std::size_t>(readers.size(), location + 1));
            readers[location] = rank;
        }
        readers = world.broadcast(std::move(readers));
        deliver(
            world, [&](const T& record) { return readers.at(record.location.id); }, receive);
    }

private:
    PagedArray<T> records_;
    std::uint64_t count_ = 0;
};

} // namespace froom::operators
