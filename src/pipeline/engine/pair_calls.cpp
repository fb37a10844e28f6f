#include "pipeline/engine/pair_calls.hpp"

#include "parallel/shuffle.hpp"

#include <tuple>

namespace froom::pipeline {
namespace {

constexpr std::int64_t no_step = std::numeric_limits<std::int64_t>::min();

/// Where a call is kept.
struct CallOrigin {
    std::uint64_t position = 0;
    int holder = 0;
    std::uint32_t part = 0;
    friend auto operator<=>(const CallOrigin&, const CallOrigin&) = default;
};

struct MemberCall {
    std::uint32_t comm = 0;
    /// Of a message.
    std::uint32_t sender = undefined32;
    std::uint32_t receiver = undefined32;
    std::uint32_t member = 0;
    std::int64_t step = no_step;
    Nanoseconds begin = 0;
    Nanoseconds end = 0;
    CallOrigin origin;
    OTF2_CollectiveOp op{};

    [[nodiscard]] auto stretch() const { return std::tie(comm, sender, receiver, step); }
    friend bool operator<(const MemberCall& a, const MemberCall& b) {
        return std::tuple_cat(a.stretch(), std::tie(a.member, a.begin, a.origin)) <
               std::tuple_cat(b.stretch(), std::tie(b.member, b.begin, b.origin));
    }
};

/// The calls that should be partners: those of one step, on one communicator or between two of its members.
class CallStretch {
public:
    using Visit = std::function<void(const MemberCall&)>;

    void add(const MemberCall& call) {
        if (members_.empty() || call.member != latest_.member) {
            members_.emplace_back(size_, size_);
        }
        calls_.set(size_, latest_ = call);
        members_.back().second = ++size_;
    }
    [[nodiscard]] bool takes(const MemberCall& call) const { return size_ == 0 || call.stretch() == latest_.stretch(); }

    /// Visits the calls that have their partners, and forgets all.
    void settle(const JointRuns& joint, const Visit& visit) {
        if (size_ != 0 &&
            members_.size() == (latest_.sender == undefined32 ? joint.comms[latest_.comm].ranks.size() : 2)) {
            is_guess_ = joint.comms[latest_.comm].is_guess;
            if (!is_guess_ && order_holds()) {
                for (std::uint64_t at = 0; at < size_; ++at) {
                    visit(calls_.get(at));
                }
            } else {
                pair_by_time(visit);
            }
        }
        members_.clear();
        size_ = 0;
    }

private:
    /// Where the calls of a member that are still to be looked at begin and end.
    using Ranges = std::vector<std::pair<std::uint64_t, std::uint64_t>>;
    struct Heads {
        bool are_alike = true;
        bool meet = false;
        std::size_t first_to_end = 0;
    };

    [[nodiscard]] Heads heads_of(const Ranges& ranges) const {
        constexpr Nanoseconds end_together = 1'000'000;
        Heads heads;
        MemberCall first = calls_.get(ranges[0].first);
        Nanoseconds last_begin = first.begin;
        Nanoseconds last_end = first.end;
        for (std::size_t member = 1; member < ranges.size(); ++member) {
            const MemberCall call = calls_.get(ranges[member].first);
            heads.are_alike = heads.are_alike && call.op == first.op;
            last_begin = std::max(last_begin, call.begin);
            last_end = std::max(last_end, call.end);
            if (call.end < first.end) {
                first = call;
                heads.first_to_end = member;
            }
        }
        heads.meet = heads.are_alike && last_begin <= first.end && (!is_guess_ || last_end - end_together <= first.end);
        return heads;
    }

    /// Without steps, equal sequences may still be shifted against each other. That shows in calls that meet others
    /// than their supposed partners, whereas with clocks that disagree, few calls meet at all.
    [[nodiscard]] bool order_holds() const {
        const std::uint64_t count = size_ / members_.size();
        if (std::any_of(members_.begin(), members_.end(),
                        [&](const auto& range) { return range.second - range.first != count; })) {
            return false;
        }
        std::uint64_t met = 0;
        for (Ranges ranges = members_; ranges[0].first != ranges[0].second;) {
            const Heads heads = heads_of(ranges);
            if (!heads.are_alike) {
                return false;
            }
            met += heads.meet ? 1 : 0;
            for (auto& range : ranges) {
                ++range.first;
            }
        }
        return latest_.step != no_step || 2 * met >= count || 2 * pair_by_time([](const MemberCall&) {}) < count;
    }

    /// Returns the number of operations.
    std::uint64_t pair_by_time(const Visit& visit) const {
        std::uint64_t paired = 0;
        Ranges ranges = members_;
        while (std::none_of(ranges.begin(), ranges.end(), [](const auto& left) { return left.first == left.second; })) {
            if (const Heads heads = heads_of(ranges); !heads.meet) {
                ++ranges[heads.first_to_end].first;
                continue;
            }
            for (auto& range : ranges) {
                visit(calls_.get(range.first++));
            }
            ++paired;
        }
        return paired;
    }

    io::ScratchArray<MemberCall> calls_{std::size_t{16} << 20U};
    std::uint64_t size_ = 0;
    MemberCall latest_;
    Ranges members_;
    bool is_guess_ = false;
};

std::int64_t step_at(Nanoseconds time, const std::map<Nanoseconds, std::int64_t>& steps) {
    const auto next = steps.upper_bound(time);
    return next != steps.begin() ? std::prev(next)->second : steps.empty() ? no_step : next->second - 1;
}

} // namespace

void pair_calls(parallel::World& world, const JointRuns& joint, std::vector<PartInput>& parts) {
    parallel::Shuffle<MemberCall> calls(world);
    for (std::uint32_t at = 0; at < parts.size(); ++at) {
        const sources::RunPart& part = parts[at].part;
        const JointRuns::Input& input = joint.inputs.at(parts[at].input);
        part.partners->is_paired.resize(part.calls.size());
        for (std::uint64_t position = 0; position < part.calls.size(); ++position) {
            const sources::SharedCall call = part.calls.get(position);
            MemberCall member{.comm = input.comms[call.comm],
                              .member = input.ranks[call.process],
                              .begin = call.begin + part.epoch,
                              .end = call.end + part.epoch,
                              .origin = {position, world.rank(), at},
                              .op = call.op};
            if (call.type != EventType::MpiCollectiveEnd) {
                member.sender = call.type == EventType::MpiSend ? member.member : call.peer;
                member.receiver = call.type == EventType::MpiSend ? call.peer : member.member;
            }
            if (const JointRuns::Communicator& comm = joint.comms[member.comm]; comm.id.defined()) {
                member.step = comm.is_guess ? no_step : step_at(call.issued, part.steps);
                calls.add(world.owner_of(member.comm), member);
            }
        }
        world.poll();
    }
    calls.deliver();

    parallel::Shuffle<CallOrigin> paired(world);
    const CallStretch::Visit keep = [&](const MemberCall& call) { paired.add(call.origin.holder, call.origin); };
    CallStretch stretch;
    while (const auto call = calls.next()) {
        if (!stretch.takes(*call)) {
            stretch.settle(joint, keep);
            world.poll();
        }
        stretch.add(*call);
    }
    stretch.settle(joint, keep);
    paired.deliver();
    while (const auto origin = paired.next()) {
        parts[origin->part].part.partners->is_paired[origin->position] = true;
    }
}

} // namespace froom::pipeline
