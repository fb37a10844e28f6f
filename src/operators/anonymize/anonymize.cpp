#include "model/job_layout.hpp"
#include "model/text.hpp"
#include "operators/anonymize/alias_map.hpp"
#include "operators/anonymize/public_regions.hpp"
#include "operators/anonymize/redaction.hpp"
#include "operators/anonymize/stock_text.hpp"
#include "operators/anonymize/vocabulary.hpp"
#include "operators/operators.hpp"

#include <fmt/core.h>

#include <unordered_set>
#include <variant>

namespace froom::operators {
namespace anonymizing {
namespace {

template <class T, class... Others>
constexpr bool is_one_of = (std::is_same_v<T, Others> || ...);

/// Whether it names one of our own properties, attributes, groups or markers, which hold runs, ranks and activities.
bool is_own_name(std::string_view text) {
    return text.starts_with("FROOM::");
}

/// What the aliases for the names in a kind of definition begin with.
template <class T>
constexpr std::string_view alias_sort() {
    return is_one_of<T, LocationGroup>  ? "process"
           : is_one_of<T, Location>     ? "location"
           : is_one_of<T, Group>        ? "group"
           : is_one_of<T, Comm>         ? "comm"
           : is_one_of<T, MetricMember> ? "metric"
           : is_one_of<T, Attribute>    ? "attribute"
           : is_one_of<T, Parameter>    ? "parameter"
                                        : "name";
}

/// Replaces the texts of a trace, on the root. Every string keeps its id, so no event is read or changed. A string that
/// no definition uses may be an event's value, and is treated as one.
class Anonymizer {
public:
    Anonymizer(parallel::World& world, Trace& trace, Redactor& redactor)
        : definitions_(trace.definitions), anchor_(trace.anchor), old_(std::exchange(definitions_.strings, {})),
          redactor_(redactor), first_uses_(old_.size(), unused) {
        for (std::string& label : trace.labels) {
            redactor_.know_label(label);
            plan(&label, redactor_.whole(label, "input"));
        }
        for (const auto& [owner, name, value] : definitions_.location_properties) {
            if (holds_label(old_[name]) && value.type == OTF2_TYPE_STRING) {
                redactor_.know_label(old_[Ref<String>(value.bits)]);
            }
        }
        for (const SystemTreeNode& node : definitions_.nodes) {
            if (names_host(node)) {
                redactor_.know_host(old_[node.name]);
            }
        }
        for_each_table(definitions_, [&](auto& table) {
            for (auto& row : table) {
                world.poll();
                collect(row);
            }
        });
        collect(anchor_);
        collect_values_of_events();
    }

    /// Gives each hidden text an alias that stands for nothing else in either map, and adds it to both. Those of
    /// `preferred` come first.
    void choose_aliases(AliasMap& preferred, AliasMap& stored) {
        std::unordered_set<std::string_view> real;
        for (std::size_t id = 0; id < old_.size(); ++id) {
            real.insert(old_[Ref<String>(id)]);
        }
        std::unordered_map<std::string_view, std::uint64_t> counts;
        for_each_part([&](const TextPart& part) {
            if (part.stays() || aliases_.contains(part.text)) {
                return;
            }
            const std::string text = valid_utf8(part.text);
            // The map cannot tell texts apart that differ only in bytes which are not UTF-8.
            const auto is_free = [&](const std::string& alias) {
                return preferred.admits(alias, text) && stored.admits(alias, text) && given_.insert(alias).second;
            };
            std::string& alias = aliases_[part.text];
            for (const std::string* known : {preferred.alias_of(text), stored.alias_of(text)}) {
                alias = alias.empty() && known != nullptr && is_free(*known) ? *known : alias;
            }
            while (alias.empty()) {
                const std::string next = fmt::format("{}-{}", part.sort, ++counts[part.sort]);
                alias = !real.contains(next) && is_free(next) ? next : "";
            }
            preferred.add(alias, text);
            stored.add(alias, text);
        });
    }

    /// Adds to `kept` each new text of which a part is the original.
    void replace(std::set<std::string>* kept) {
        for (const std::size_t use : first_uses_) {
            definitions_.strings.append(written(plans_[use].redaction));
        }
        const auto string_for = [&](Ref<String> before, const std::string& text) {
            return definitions_.strings[before] == text ? before : definitions_.strings.intern(text);
        };
        for (const auto& [target, redaction] : plans_) {
            const std::string text = written(redaction);
            if (kept != nullptr && std::any_of(redaction.begin(), redaction.end(), says_something)) {
                kept->insert(text);
            }
            if (auto* const* string = std::get_if<Ref<String>*>(&target)) {
                **string = string_for(**string, text);
            } else if (auto* const* value = std::get_if<Value*>(&target)) {
                (*value)->bits = string_for(Ref<String>((*value)->bits), text).id;
            } else if (auto* const* plain = std::get_if<std::string*>(&target)) {
                **plain = text;
            }
        }
        for (auto& [name, value] : anchor_.properties) {
            if (name.find("::") == std::string::npos) {
                std::transform(name.begin(), name.end(), name.begin(), as_in_anchor_property);
                name.insert(0, "ANONYMOUS::");
            }
        }
    }

private:
    using Target = std::variant<std::monostate, Ref<String>*, Value*, std::string*>;
    struct Plan {
        Target target;
        Redaction redaction;
    };
    static constexpr std::size_t unused = undefined64;

    static bool holds_label(std::string_view property) {
        return property == input_label_property || property == origin_label_property || property == run_name_property;
    }
    static bool says_something(const TextPart& part) {
        return part.stays() && part.text.find_first_not_of(": ") != std::string::npos;
    }
    static char as_in_anchor_property(char c) {
        return !is_letter_or_digit(c) ? '_' : c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c;
    }

    [[nodiscard]] bool names_host(const SystemTreeNode& node) const {
        constexpr std::size_t longest_number = 5; // a core is "0:127"
        const std::string_view name = old_[node.name];
        return !is_node_class(name) &&
               (name.size() > longest_number || name.find_first_not_of("0123456789:") != std::string_view::npos);
    }

    template <class Visit>
    void for_each_part(const Visit& visit) const {
        for (const Plan& plan : plans_) {
            std::for_each(plan.redaction.begin(), plan.redaction.end(), visit);
        }
    }

    [[nodiscard]] std::string written(const Redaction& redaction) const {
        std::string text;
        for (const TextPart& part : redaction) {
            text += part.stays() ? part.text : aliases_.at(part.text);
        }
        return text;
    }

    void plan(Target target, Redaction redaction) { plans_.push_back({target, std::move(redaction)}); }
    void plan_string(Target target, Ref<String> string, Redaction redaction) {
        if (string.id < first_uses_.size()) {
            first_uses_[string.id] = std::min(first_uses_[string.id], plans_.size());
            plan(target, std::move(redaction));
        }
    }
    void plan(Ref<String>& string, Redaction redaction) { plan_string(&string, string, std::move(redaction)); }
    /// `decide` is given the text, if the value is one.
    template <class Decide>
    void plan_value(Value& value, const Decide& decide) {
        if (const Ref<String> string(value.bits); value.type == OTF2_TYPE_STRING) {
            plan_string(&value, string, decide(old_[string]));
        }
    }

    Redaction term(std::string_view text, std::string_view sort) {
        return is_own_name(text) ? Redaction{{std::string(text)}} : redactor_.term(text, sort);
    }
    Redaction event_value(std::string_view text) { return redactor_.whole(text, "string", is_stock_value(text)); }

    void collect(Region& region) {
        const std::string_view name = old_[region.name];
        const Redaction of_name = redactor_.region_name(name, region);
        plan(region.name, of_name);
        const std::string_view canonical = old_[region.canonical_name];
        plan(region.canonical_name, canonical == name ? of_name : redactor_.region_name(canonical, region));
        plan(region.file, redactor_.whole(old_[region.file], "path", is_interface_file(old_[region.file])));
        const std::string_view description = old_[region.description];
        plan(region.description, description == name              ? of_name
                                 : is_interface_file(description) ? redactor_.whole(description, "text", true)
                                                                  : term(description, "text"));
    }

    void collect(SystemTreeNode& node) {
        plan(node.name, redactor_.whole(old_[node.name], "host", !names_host(node)));
        plan(node.class_name, redactor_.whole(old_[node.class_name], "class", is_node_class(old_[node.class_name])));
    }

    void collect(IoHandle& handle) {
        const std::string name = lower_case(old_[handle.name]);
        const bool is_standard = name.starts_with("std") && is_stock_text(name);
        plan(handle.name, redactor_.whole(old_[handle.name], "path", is_standard));
    }

    template <class Owner>
    void collect(Property<Owner>& property) {
        const std::string_view name = old_[property.name];
        plan(property.name, term(name, "property"));
        plan_value(property.value, [&](std::string_view text) {
            return holds_label(name) ? redactor_.whole(text, "input") : redactor_.property_value(name, text);
        });
    }

    void collect(CallpathParameter& parameter) {
        plan_value(parameter.value, [&](std::string_view text) { return event_value(text); });
    }

    void collect(Anchor& anchor) {
        plan(&anchor.machine, redactor_.whole(anchor.machine, "host"));
        plan(&anchor.description, redactor_.whole(anchor.description, "text"));
        if (!anchor.creator.starts_with(own_creator)) {
            plan(&anchor.creator, term(anchor.creator, "text"));
        }
        for (auto& [name, value] : anchor.properties) {
            plan(&value, is_own_name(name) ? term(value, "text") : redactor_.property_value(name, value));
            const bool is_standard = name.starts_with("OTF2::") || is_own_name(name);
            plan(&name, is_standard ? Redaction{{name}} : redactor_.whole(name, "property"));
        }
    }

    template <class T>
    void collect(T& row) {
        if constexpr (is_one_of<T, LocationGroup, Comm>) {
            plan(row.name, redactor_.labelled(old_[row.name], alias_sort<T>()));
        } else if constexpr (is_one_of<T, Callsite, SourceCodeLocation>) {
            plan(row.file, redactor_.whole(old_[row.file], "path"));
        } else if constexpr (is_one_of<T, IoFile>) {
            plan(row.name, redactor_.whole(old_[row.name], "path"));
        } else {
            collect_terms(row, is_one_of<T, Marker, MarkerType> ? "marker" : alias_sort<T>());
        }
    }

    /// It finds every text in a definition, so that none can be forgotten.
    template <class T>
    void collect_terms(T& part, std::string_view sort) {
        if constexpr (std::is_same_v<T, Ref<String>>) {
            plan(part, term(old_[part], sort));
        } else if constexpr (std::is_same_v<T, std::string>) {
            plan(&part, term(part, sort));
        } else if constexpr (std::is_same_v<T, Value>) {
            plan_value(part, [&](std::string_view text) { return term(text, sort); });
        } else if constexpr (serial::HasFields<T>) {
            std::apply([&](auto&... field) { (collect_terms(field, sort), ...); }, part.fields());
        } else if constexpr (requires { requires std::is_class_v<typename T::value_type>; }) {
            for (auto& item : part) {
                collect_terms(item, sort);
            }
        }
    }

    /// A text that stays in a definition needs no alias here: "MPI Rank 0" is left over from putting a label before it.
    void collect_values_of_events() {
        std::unordered_set<std::string> staying;
        for_each_part([&](const TextPart& part) { staying.insert(part.stays() ? part.text : ""); });
        for (std::size_t id = 0; id < old_.size(); ++id) {
            if (first_uses_[id] == unused) {
                const std::string text(old_[Ref<String>(id)]);
                const bool is_harmless = staying.contains(text) || is_own_name(text) || is_stock_value(text);
                plan_string({}, Ref<String>(id), redactor_.whole(text, "string", is_harmless));
            }
        }
    }

    Definitions& definitions_;
    Anchor& anchor_;
    const Strings old_;
    Redactor& redactor_;
    std::vector<Plan> plans_;
    /// For each string, the plan that decides its text.
    std::vector<std::size_t> first_uses_;
    /// By hidden text.
    std::unordered_map<std::string_view, std::string> aliases_;
    std::unordered_set<std::string> given_;
};

void anonymize_on_root(Context context, const Anonymize& step, Trace& trace, AnonymizeState& state) {
    Redactor redactor(step);
    Anonymizer anonymizer(context.world, trace, redactor);
    redactor.warn_of_unmatched(context.findings);

    AliasMap of_this_step;
    const auto extend = [&](AliasMap& stored) {
        anonymizer.choose_aliases(state.on_input ? state.of_inputs : of_this_step, stored);
    };
    const std::string& path = step.map_file;
    if (path.empty()) {
        AliasMap none;
        extend(none);
    } else if (state.saves_map(path)) {
        extend_alias_map(context, path, extend);
    } else {
        extend(state.unsaved_maps.try_emplace(path, read_alias_map(path)).first->second);
    }
    anonymizer.replace(state.kept_texts ? &*state.kept_texts : nullptr);
    context.findings.count(Severity::notice, "", "files beside the archive that would give names away, left out",
                           std::exchange(trace.attachments, {}).size());
}

} // namespace
} // namespace anonymizing

void validate(const Anonymize& /*step*/) {}

void apply_step(const Anonymize& step, Chain& chain) {
    parallel::World& world = chain.context.world;
    Trace& trace = chain.clean_trace();
    if (world.is_root()) {
        chain.keeping_region_kinds(
            [&] { anonymizing::anonymize_on_root(chain.context, step, trace, chain.anonymize_state); });
    }
    trace.labels = world.broadcast(std::move(trace.labels));
}

} // namespace froom::operators
