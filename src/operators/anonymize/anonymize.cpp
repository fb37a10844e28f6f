#include "io/file.hpp"
#include "model/hosts.hpp"
#include "model/text.hpp"
#include "operators/anonymize/aliases.hpp"
#include "operators/anonymize/public_names.hpp"
#include "operators/operators.hpp"

#include <fmt/core.h>

namespace froom::operators {
namespace anonymizing {
namespace {

template <class T, class... Others>
constexpr bool is_one_of = (std::is_same_v<T, Others> || ...);

/// Replaces the texts of a trace, on the root. All secrets are collected first, since one may be part of a name that
/// otherwise stays. Then the strings are made anew, so a string that nothing names cannot survive.
class Anonymizer {
public:
    Anonymizer(Trace& trace, Aliases& aliases)
        : trace_(trace), definitions_(trace.definitions), old_(std::exchange(definitions_.strings, {})),
          aliases_(aliases) {}

    /// Returns the new ids of the strings that events use.
    Renumbering run(const analysis::Usage& in_events) {
        for (std::string& label : trace_.labels) {
            hide(label, "input");
            prefixes_.insert(label + ": ");
        }
        for_each_table(definitions_, [&](auto& table) {
            for (auto& row : table) {
                collect(row);
            }
        });
        collect(trace_.anchor);
        std::vector<Ref<String>> of_events(old_.size());
        for (std::size_t id = 0; id < old_.size(); ++id) {
            if (in_events.has(Kind::string, id)) {
                hide(of_events[id] = Ref<String>(id), "string");
            }
        }
        aliases_.assign();
        replace();

        Renumbering renumbering;
        for (const Ref<String> string : of_events) {
            renumbering[Kind::string].push_back(string.id);
        }
        return renumbering;
    }

private:
    /// What becomes of one string reference: a label's prefix, a part that stays, and a rest.
    struct Treatment {
        Ref<String>* string = nullptr;
        Value* value = nullptr;
        std::size_t label = 0;
        std::size_t kept = 0;
        /// Whether the rest is replaced as a whole, or only where it holds a secret.
        bool hidden = true;
    };

    void declare(std::string_view text, std::string_view sort) {
        aliases_.declare(text, sort);
        if (sort == "host" && !text.empty()) {
            aliases_.declare_part(text.substr(0, short_host_name(text).size()), text);
            aliases_.declare_part(short_host_name(text), text);
        } else if (const std::size_t slash = text.rfind('/'); slash != std::string_view::npos && sort == "path") {
            aliases_.declare_part(text.substr(slash + 1), text);
        }
    }

    void hide(std::string& text, std::string_view sort) {
        declare(text, sort);
        texts_.push_back(&text);
    }
    void hide(Ref<String>& string, std::string_view sort, std::size_t label = 0, std::size_t kept = 0) {
        declare(old_[string].substr(label + kept), sort);
        treatments_.push_back({&string, nullptr, label, kept, true});
    }
    void hide(Value& value) {
        if (value.type == OTF2_TYPE_STRING) {
            declare(old_[Ref<String>(value.bits)], "string");
            treatments_.push_back({nullptr, &value});
        }
    }
    void keep(Ref<String>& string) { treatments_.push_back({&string, nullptr, 0, old_[string].size()}); }

    /// For the terms of the measurement, such as the names of metrics, which an analyst cannot do without.
    void scrub(Ref<String>& string) {
        static const std::array<std::string_view, 3> path_marks{" /", "=/", "~/"};
        const std::string_view text = old_[string];
        const auto holds = [&](std::string_view mark) {
            const std::size_t at = text.find(mark);
            return at != std::string_view::npos && text.find('/', at + mark.size()) != std::string_view::npos;
        };
        if (text.starts_with('/') || std::any_of(path_marks.begin(), path_marks.end(), holds)) {
            hide(string, "path");
        } else {
            treatments_.push_back({&string, nullptr, 0, 0, false});
        }
    }

    /// For names that users or their programs may have chosen.
    void hide_unless_generic(Ref<String>& string, std::string_view sort) {
        const std::string_view text = old_[string];
        std::size_t label = 0;
        for (std::size_t at = text.find(": "); at != std::string_view::npos; at = text.find(": ", at + 1)) {
            label = prefixes_.contains(text.substr(0, at + 2)) ? at + 2 : label;
        }
        if (is_generic(text.substr(label))) {
            treatments_.push_back({&string, nullptr, label, 0, false});
        } else {
            hide(string, sort, label);
        }
    }

    void collect(Region& region) {
        const bool is_public = public_length(old_[region.name], region) != 0;
        for (Ref<String>* name : {&region.name, &region.canonical_name}) {
            const std::size_t kept = public_length(old_[*name], region);
            hide(*name, kept == 0 ? "function" : "place", 0, kept);
        }
        if (is_interface_file(old_[region.file])) {
            keep(region.file);
        } else {
            hide(region.file, "path");
        }
        if (is_interface_file(old_[region.description])) {
            keep(region.description);
        } else if (is_public && region.description == region.name) {
            hide(region.description, "place", 0, public_length(old_[region.name], region));
        } else {
            hide(region.description, "text");
        }
    }

    void collect(SystemTreeNode& node) {
        const std::string_view name = old_[node.name];
        const bool is_number = name.size() <= 3 && name.find_first_not_of("0123456789") == std::string_view::npos;
        if (is_number || is_node_class(name)) {
            scrub(node.name);
        } else {
            hide(node.name, "host");
        }
        if (is_node_class(old_[node.class_name])) {
            scrub(node.class_name);
        } else {
            hide(node.class_name, "class");
        }
    }

    /// Its texts are templates for names, such as "MPI_COMM_${id}".
    void collect(ParadigmProperty& property) {
        if (property.value.type == OTF2_TYPE_STRING) {
            treatments_.push_back({nullptr, &property.value, 0, 0, false});
        }
    }

    void collect(Anchor& anchor) {
        hide(anchor.machine, "host");
        hide(anchor.description, "text");
        if (!anchor.creator.starts_with(own_creator)) {
            hide(anchor.creator, "text");
        }
        for (auto& [name, value] : anchor.properties) {
            if (const std::string truth = lower_case(value);
                truth != "true" && truth != "false" && name != "FROOM::FORMAT_VERSION") {
                hide(value, "text");
            }
        }
    }

    template <class T>
    void collect(T& row) {
        if constexpr (is_one_of<T, Paradigm, Attribute, MetricMember, Parameter, InterruptGenerator, IoParadigm>) {
            for_each_string(row, [&](Ref<String>& string) { scrub(string); });
        } else if constexpr (is_one_of<T, Callsite, SourceCodeLocation, IoFile>) {
            for_each_string(row, [&](Ref<String>& string) { hide(string, "path"); });
        } else if constexpr (std::is_same_v<T, MarkerType>) {
            hide(row.group, "marker");
            hide(row.category, "marker");
        } else if constexpr (std::is_same_v<T, Marker>) {
            hide(row.text, "marker");
        } else if constexpr (requires { row.name, row.value; }) {
            scrub(row.name);
            hide(row.value);
        } else {
            const std::string sort = is_one_of<T, LocationGroup> ? "process" : lower_case(T::record_name);
            for_each_string(row, [&](Ref<String>& string) { hide_unless_generic(string, sort); });
        }
    }

    /// Values that are strings are hidden on the way.
    template <class T, class Visit>
    void for_each_string(T& part, const Visit& visit) {
        if constexpr (std::is_same_v<T, Ref<String>>) {
            visit(part);
        } else if constexpr (std::is_same_v<T, Value>) {
            hide(part);
        } else if constexpr (serial::HasFields<T>) {
            std::apply([&](auto&... field) { (for_each_string(field, visit), ...); }, part.fields());
        } else if constexpr (requires { requires std::is_class_v<typename T::value_type>; }) {
            for (auto& item : part) {
                for_each_string(item, visit);
            }
        }
    }

    Ref<String> treated(Ref<String> string, const Treatment& how) {
        if (!string.defined()) {
            return string;
        }
        const std::string_view text = old_[string];
        const std::string_view rest = text.substr(how.label + how.kept);
        std::string result = how.label == 0 ? "" : aliases_.alias_of(text.substr(0, how.label - 2)) + ": ";
        result.append(text.substr(how.label, how.kept)).append(how.kept != 0 && !rest.empty() ? " @" : "");
        return definitions_.strings.intern(result + (how.hidden ? aliases_.alias_of(rest) : aliases_.scrub(rest)));
    }

    void replace() {
        definitions_.strings.intern("");
        for (const Treatment& how : treatments_) {
            if (how.string != nullptr) {
                *how.string = treated(*how.string, how);
            } else {
                how.value->bits = treated(Ref<String>(how.value->bits), how).id;
            }
        }
        for (std::string* text : texts_) {
            *text = aliases_.alias_of(*text);
        }
        for (std::size_t number = 0; auto& [name, value] : trace_.anchor.properties) {
            const bool is_standard = name.starts_with("OTF2::") || name.starts_with("FROOM::");
            if (!is_standard) {
                name = fmt::format("ANONYMOUS::PROPERTY_{}", ++number);
            }
        }
    }

    Trace& trace_;
    Definitions& definitions_;
    const Strings old_;
    Aliases& aliases_;
    std::set<std::string, std::less<>> prefixes_;
    std::vector<Treatment> treatments_;
    std::vector<std::string*> texts_;
};

/// The map that an earlier step of this job, or an earlier job, has left there.
std::string earlier_map(const std::string& path, const SideFiles& side_files) {
    constexpr std::uint64_t largest_map = std::uint64_t{4} << 30U;
    if (const auto pending = side_files.find(path); pending != side_files.end()) {
        return pending->second;
    }
    return !path.empty() && io::file_size(path).value_or(0) != 0 ? io::read_file(path, largest_map) : "";
}

} // namespace
} // namespace anonymizing

void anonymize(Context context, const Anonymize& step, Trace& trace, SideFiles& side_files) {
    using namespace anonymizing;
    parallel::World& world = context.world;
    Aliases aliases;
    if (const std::string map = world.is_root() ? earlier_map(step.map_file, side_files) : ""; !map.empty()) {
        aliases.load(map, step.map_file);
    }
    const analysis::Usage in_events = analysis::unite(world, analysis::survey_usage(world, trace));
    Renumbering renumbering;
    if (world.is_root()) {
        renumbering = Anonymizer(trace, aliases).run(in_events);
        if (!step.map_file.empty()) {
            side_files[step.map_file] = aliases.map();
        }
        context.findings.count(Severity::notice, "", "files beside the archive that would give names away, left out",
                               std::exchange(trace.attachments, {}).size());
    }
    trace.labels = world.broadcast(std::move(trace.labels));
    renumber_streams(world, trace, std::move(renumbering), in_events);
}

} // namespace froom::operators
