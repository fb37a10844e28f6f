#include "model/error.hpp"
#include "model/patterns.hpp"
#include "model/text.hpp"
#include "operators/operators.hpp"

#include <re2/re2.h>

namespace froom::operators {
namespace renaming {
namespace {

/// A name that may change, of which the first `label` bytes are "LABEL: ".
struct Name {
    Ref<String>* text = nullptr;
    std::size_t label = 0;
    /// A second name, which has to follow for two regions to become equal.
    Ref<String>* twin = nullptr;
};
using Names = std::vector<Name>;

template <class T>
Names names_in(Trace& trace) {
    Names names;
    for (T& row : trace.definitions.table<T>()) {
        names.push_back({&row.name});
    }
    return names;
}

Names region_names(Trace& trace) {
    Names names;
    for (Region& region : trace.definitions.regions) {
        names.push_back({&region.name, 0, &region.canonical_name});
    }
    return names;
}

Names process_names(Trace& trace) {
    Names names = names_in<LocationGroup>(trace);
    for (const Location& location : trace.definitions.locations) {
        if (location.group.defined()) {
            Name& name = names[location.group.id];
            name.label = label_prefix_length(trace.definitions.strings[*name.text],
                                             trace.labels.at(index_of(location.input)), trace.labels.size());
        }
    }
    return names;
}

struct Subject {
    std::string_view plural;
    std::string_view singular;
    Names (*names)(Trace&);
};

constexpr std::array subjects{
    Subject{"regions", "region", region_names},
    // Producers differ in what they call a host, so every level of the system tree counts.
    Subject{"hosts", "host", names_in<SystemTreeNode>},
    Subject{"processes", "process", process_names},
    Subject{"locations", "location", names_in<Location>},
    Subject{"metrics", "metric", names_in<MetricMember>},
};

const Subject& subject_of(const Rename& step) {
    const std::string kind = lower_case(step.kind);
    for (const Subject& subject : subjects) {
        if (kind == subject.plural || kind == subject.singular) {
            return subject;
        }
    }
    fail<UsageError>("cannot rename '{}'.\n  The kinds are regions, hosts, processes, locations and metrics.",
                     step.kind);
}

class Replacer {
public:
    explicit Replacer(const Rename& step) : pattern_(step.pattern, RE2::Quiet), replacement_(step.replacement) {
        if (step.pattern.empty() || !pattern_.ok()) {
            fail<UsageError>("'{}' is no regular expression: {}.", step.pattern,
                             pattern_.ok() ? "it is empty" : pattern_.error());
        }
        std::string error = "It holds a NUL.";
        if (replacement_.find('\0') != std::string::npos || !pattern_.CheckRewriteString(replacement_, &error)) {
            fail<UsageError>(
                "'{}' cannot replace '{}'. {}\n  \\1 stands for the first group, and \\\\ for a backslash.",
                replacement_, step.pattern, error);
        }
    }

    /// Returns whether the pattern matched any name.
    bool apply(Strings& strings, const Names& names, bool with_labels, analysis::Usage& old_names) const {
        bool matched = false;
        for (const Name& name : names) {
            const std::string old(strings[*name.text]);
            const std::size_t kept = with_labels ? 0 : name.label;
            if (std::string text = old.substr(kept); RE2::GlobalReplace(&text, pattern_, replacement_) != 0) {
                matched = true;
                text.insert(0, old, 0, kept);
                old_names.add(Kind::string, std::exchange(*name.text, strings.intern(text)).id);
                if (name.twin != nullptr && text != old) {
                    old_names.add(Kind::string, std::exchange(*name.twin, *name.text).id);
                }
            }
        }
        return matched;
    }

private:
    RE2 pattern_;
    std::string replacement_;
};

void rename(Context context, const Rename& step, Trace& trace, Cleanup& cleanup) {
    bool matched = false;
    if (context.world.is_root()) {
        const Subject& subject = subject_of(step);
        const Replacer replacer(step);
        const Names names = subject.names(trace);
        Strings& strings = trace.definitions.strings;
        matched = replacer.apply(strings, names, false, cleanup.old_names) ||
                  replacer.apply(strings, names, true, cleanup.old_names);
        if (!matched) {
            context.findings.note(Severity::warning, "",
                                  fmt::format("--rename: '{}' matches no {}", step.pattern, subject.singular));
        }
    }
    if (context.world.any(matched)) {
        cleanup.widen(Sweep::strings);
    }
}

} // namespace
} // namespace renaming

void validate(const Rename& step) {
    renaming::subject_of(step);
    const renaming::Replacer replacer(step);
}

void apply_step(const Rename& step, Chain& chain) {
    chain.keeping_region_kinds([&] { renaming::rename(chain.context, step, chain.trace_ahead(), chain.cleanup); });
}

} // namespace froom::operators
