#pragma once

#include "model/definitions.hpp"
#include "model/findings.hpp"
#include "sources/log/recent.hpp"

#include <map>
#include <unordered_map>

namespace froom::sources::logs {

/// The definitions that a log's events refer to, each made at its first use.
class Catalog {
public:
    static constexpr std::size_t longest_text = std::size_t{1} << 20U;

    /// Any bytes: they are made into UTF-8 without NUL, and cut at `longest_text`.
    Ref<String> text(std::string_view bytes);

    /// `refine(region)` may fill in a new region.
    template <class Refine>
    Ref<Region> region(std::string_view name, std::string_view description, Refine&& refine) {
        Ref<Region>& recent = recent_regions_(name, description.size());
        if (const Region* row = definitions.regions.find(recent);
            row != nullptr && definitions.strings[row->name] == name &&
            definitions.strings[row->description] == description) {
            return recent;
        }
        const Ref<String> name_ref = text(name);
        const Ref<String> description_ref = text(description);
        Ref<Region>& known = regions_[key_of(name_ref, description_ref.id)];
        if (!known.defined()) {
            Region made{name_ref,           name_ref, description_ref, OTF2_REGION_ROLE_FUNCTION,
                        OTF2_PARADIGM_USER, 0,        text("")};
            refine(made);
            known = definitions.regions.add(made);
        }
        return recent = known;
    }
    Ref<Region> region(std::string_view name, std::string_view description);

    /// A name that comes with values of several types has an attribute for each. Text that is JSON is a type of its
    /// own, whose attributes have the description "JSON".
    Ref<Attribute> attribute(std::string_view name, OTF2_Type type, bool is_json = false);
    Ref<Parameter> parameter(std::string_view name, OTF2_ParameterType type = OTF2_PARAMETER_TYPE_STRING);

    Ref<MetricMember> member(std::string_view name, OTF2_MetricMode mode, OTF2_Type type, std::string_view unit = "",
                             int exponent = 0);
    Ref<Metric> metric(const std::vector<Ref<MetricMember>>& members);
    /// A metric of one double.
    Ref<Metric> gauge(std::string_view name, OTF2_MetricMode mode);

    Ref<SystemTreeNode> root();
    Ref<SystemTreeNode> host(std::string_view name);
    Ref<SystemTreeNode> add_node(std::string_view name, std::string_view class_name, Ref<SystemTreeNode> parent);

    /// Counts the texts that had to be changed.
    void report(Findings& findings, const std::string& subject) const;

    Definitions definitions;

private:
    static std::uint64_t key_of(Ref<String> name, std::uint32_t more) { return std::uint64_t{name.id} << 32U | more; }

    std::unordered_map<std::uint64_t, Ref<Region>> regions_;
    std::unordered_map<std::uint64_t, Ref<Attribute>> attributes_;
    std::unordered_map<std::uint64_t, Ref<MetricMember>> members_;
    std::unordered_map<std::uint64_t, Ref<Metric>> gauges_;
    std::unordered_map<std::uint64_t, Ref<Parameter>> parameters_;
    std::map<Ref<String>, Ref<SystemTreeNode>> hosts_;
    std::map<std::vector<Ref<MetricMember>>, Ref<Metric>> metrics_;
    Recent<Ref<String>> recent_texts_;
    Recent<Ref<Region>> recent_regions_;
    Recent<Ref<Attribute>> recent_attributes_;
    std::uint64_t repaired_ = 0;
    std::uint64_t shortened_ = 0;
};

} // namespace froom::sources::logs
