#pragma once

#include "model/trace.hpp"
#include "sources/metrics/recording.hpp"

#include <map>

namespace froom::sources::metrics {

/// The name of a system tree node, as a host would give it.
std::string_view host_name(const Definitions& definitions, Ref<SystemTreeNode> node);

/// For each system tree node, whether it says that it is a host, by its class or its domain.
std::vector<bool> declared_hosts(const Definitions& definitions);

/// The ids that a series has in a trace. Its channels are consecutive metric instances.
struct Placement {
    Ref<Location> location;
    Ref<Metric> first_metric;
    /// Defined if the file has gaps.
    Ref<Attribute> after_gap;
    FROOM_FIELDS(location, first_metric, after_gap)
};

/// Adds series to definitions, which may be empty. Every id that events can name stays as it is.
class Placer {
public:
    /// The file that a series comes from.
    struct File {
        const Catalogue& catalogue;
        std::string label;
        /// Goes before the names of new location groups.
        std::string prefix;
        InputIndex input{};
    };

    Placer(Definitions& definitions, Findings& findings);

    /// Puts a series on `process` if that is defined, and otherwise on its host.
    Placement place(const File& file, std::size_t series, Ref<LocationGroup> process);

private:
    Ref<String> text(std::string_view string) { return definitions_.strings.intern(string); }
    void index_hosts();
    Ref<SystemTreeNode> root();
    Ref<SystemTreeNode> host(const std::string& name, const std::string& label);
    Ref<LocationGroup> group_on_host(const File& file, const Subject& subject);
    Ref<Metric> metric_class(const Quantity& quantity);
    Ref<Attribute> gap_attribute();

    Definitions& definitions_;
    Findings& findings_;
    bool had_locations_;
    /// By short name.
    std::multimap<std::string, Ref<SystemTreeNode>> hosts_;
    bool has_machine_ = false;
    std::map<std::pair<InputIndex, std::string>, Ref<LocationGroup>> groups_;
    DigestIndex members_;
    DigestIndex classes_;
};

/// How the nanoseconds of samples become ticks: the time `origin` is the tick `target`.
struct SampleClock {
    Wide origin = 0;
    Ticks target = 0;
    std::uint64_t rate = nanoseconds_per_second;
    /// Ticks are held within this.
    Span bounds{0, undefined64};

    [[nodiscard]] Ticks operator()(Ticks time) const;
};

/// The Metric events of a series.
Stream stream_of(const Samples& samples, const Placement& placement, const SampleClock& clock, InputIndex input);

} // namespace froom::sources::metrics
