#pragma once

#include "tables/catalog.hpp"
#include "tables/timeline/writer.hpp"

#include <set>
#include <unordered_map>

namespace froom::tables {

/// The texts that one rank needs for its locations. It notes what their events refer to, and then asks the root.
class Terms {
public:
    void note(const AttributeValue& attribute);
    void note(Ref<Comm> comm) { note(Value::of(comm)); }
    void note(const Event& parameter_event);
    void note_metric(std::uint64_t row) { metrics_.try_emplace(row); }
    /// Collective, once, between noting and all that follows.
    void look_up(parallel::World& world, const Catalog& catalog);

    [[nodiscard]] std::span<const RegionLabel> regions() const { return regions_; }
    [[nodiscard]] RegionLabel of(Ref<Region> region) const {
        return regions_[std::min<std::size_t>(region.id, regions_.size() - 1)];
    }
    [[nodiscard]] Argument of(const AttributeValue& attribute) const;
    /// The name of what a value refers to.
    [[nodiscard]] Ref<String> text_of(Value reference) const { return values_.at(key_of(reference)).text; }
    /// "NAME [UNIT] of SCOPE"
    [[nodiscard]] Ref<String> of_metric(std::uint64_t row) const { return metrics_.at(row); }

    Strings texts;

private:
    struct Term {
        Ref<String> text;
        /// Of an attribute, that it says so; of a string, that it is.
        bool is_json = false;
    };

    static std::uint64_t key_of(Value reference) {
        return std::uint64_t{reference.type} << 32U | (reference.bits & undefined32);
    }
    void note(Value value);

    std::vector<RegionLabel> regions_; // and last for UNDEFINED
    std::unordered_map<std::uint64_t, Term> values_;
    std::unordered_map<std::uint64_t, Ref<String>> metrics_;
};

} // namespace froom::tables
