#pragma once

#include "sources/log/log_builder.hpp"

namespace froom::sources::paraver {

/// The types that tell more of a collective, in Extrae's numbers.
inline constexpr std::uint64_t sent_type = 50100001;
inline constexpr std::uint64_t received_type = 50100002;
inline constexpr std::uint64_t is_root_type = 50100003;
inline constexpr std::uint64_t communicator_type = 50100004;

using Names = std::unordered_map<std::uint64_t, std::string>;

struct Routine {
    Ref<Region> region;
    /// For a blocking collective of MPI.
    std::optional<OTF2_CollectiveOp> collective;
};

/// A type of event, and what becomes of it.
struct Type {
    enum class Use : std::uint8_t {
        call,    ///< a value enters, and 0 leaves
        phase,   ///< a user's type with named values: each holds until the next, whatever the calls do
        counter, ///< a metric
        detail,  ///< an attribute of the call that it comes with
        hidden,  ///< a command that the program ran
    };

    std::uint64_t number = 0;
    std::string label;
    /// Several types may share them.
    std::shared_ptr<Names> values = std::make_shared<Names>();
    Use use = Use::detail;
    std::unordered_map<std::uint64_t, Routine> routines;
    Ref<MetricMember> member;
    std::unordered_map<std::uint64_t, AttributeValue> named_attributes;
    /// The number of the last event that has it, which no event may twice.
    std::uint64_t last_event = 0;

    [[nodiscard]] bool is_mpi() const { return number >= 50000001 && number <= 50000005; }
    [[nodiscard]] bool leaves(std::uint64_t value) const;
    /// Null if the value has no name.
    [[nodiscard]] const std::string* name_of(std::uint64_t value) const {
        const auto found = values->find(value);
        return found == values->end() ? nullptr : &found->second;
    }
};

/// The names of a trace's states, types and values, from its .pcf, and of its hosts and threads, from its .row.
class Labels {
public:
    explicit Labels(logs::Catalog& catalog) : catalog_(catalog) {}

    void read_pcf(const std::string& path, Pass& pass);
    void read_row(const std::string& path, Pass& pass);

    Type& type(std::uint64_t number) {
        Type*& recent = recent_[number % recent_.size()];
        return recent != nullptr && recent->number == number ? *recent : *(recent = &find_type(number));
    }
    const Routine& routine(Type& type, std::uint64_t value);
    Ref<MetricMember> member(Type& counter) {
        return counter.member.defined() ? counter.member : define_member(counter);
    }
    AttributeValue attribute(Type& detail, std::uint64_t value);
    Ref<Region> state(std::uint64_t number);

    /// Whether any of MPI's calls that are named posts a receive and returns.
    [[nodiscard]] bool has_requests() const;

    std::vector<std::string> hosts;
    /// Of all applications, in order.
    std::vector<std::string> threads;

private:
    Type& find_type(std::uint64_t number);
    Ref<MetricMember> define_member(Type& counter);

    logs::Catalog& catalog_;
    Names states_;
    std::unordered_map<std::uint64_t, Ref<Region>> state_regions_;
    std::unordered_map<std::uint64_t, Type> types_;
    std::array<Type*, 251> recent_{};
};

bool posts_receives(std::string_view routine);

} // namespace froom::sources::paraver
