#pragma once

#include "support/sample.hpp"

namespace froom::test {

/// Two MPI ranks, with at least one definition of each of the 38 types, and a marker.
inline Sample every_definition() {
    Sample run;
    run.add_ranks(2);
    Definitions& d = run.definitions;
    const auto text = [&](const char* string) { return run.text(string); };
    const Value word = Value::of(text("word"));
    const Ref<SystemTreeNode> node(1);
    const Ref<Location> second(1);
    const Ref<Comm> world(0);
    const auto region = run.add_region("main", "main.c", 3);

    d.clock = {2'500'000'000, 10, 90, 1'700'000'000'123'456'789};
    d.paradigms.add({OTF2_PARADIGM_MPI, text("MPI"), OTF2_PARADIGM_CLASS_PROCESS});
    d.paradigm_properties.add({OTF2_PARADIGM_MPI, OTF2_PARADIGM_PROPERTY_COMM_NAME_TEMPLATE, word});
    const auto posix = d.io_paradigms.add({text("POSIX"), text("POSIX I/O"), 0, OTF2_IO_PARADIGM_FLAG_OS, {{0, word}}});
    d.attributes.add({text("size"), text("in bytes"), OTF2_TYPE_UINT64});
    d.callsites.add({text("main.c"), 7, region, region});
    const auto member = d.metric_members.add(
        {text("power"), text(""), 0, OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_DOUBLE, 1, -3, text("W")});
    const auto metric = d.metrics.add({{member, member}, OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_CPU});
    d.metrics.add({.is_instance = true,
                   .metric_class = metric,
                   .recorder = second,
                   .scope_type = OTF2_SCOPE_SYSTEM_TREE_NODE,
                   .scope = node.id});
    d.groups.add({text("user code"), OTF2_GROUP_TYPE_REGIONS, 0, 0, {region.id}});
    const auto left = d.groups.add({text("left"), OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, {0}});
    const auto right = d.groups.add({text("right"), OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, {1}});
    d.comms.add({text("bridge"), left, world, OTF2_COMM_FLAG_CREATE_DESTROY_EVENTS, true, right});
    const auto parameter = d.parameters.add({text("step"), OTF2_PARAMETER_TYPE_INT64});
    d.windows.add({text("window"), world, 0});
    const auto dimension = d.dimensions.add({text("x"), 2, OTF2_CART_PERIODIC_TRUE});
    const auto ring = d.topologies.add({text("ring"), world, {dimension}});
    const auto source = d.source_locations.add({text("main.c"), 9});
    d.interrupt_generators.add({text("timer"), 0, 1, -6, 100});
    d.io_files.add({text("/data"), node, true});
    const auto file = d.io_files.add({text("/data/in"), node, false});
    const auto handle = d.io_handles.add({text("fd"), file, posix, OTF2_IO_HANDLE_FLAG_PRE_CREATED, world, {}});
    d.io_handles.add({text("fd"), {}, {}, 0, {}, handle});
    const auto context = d.calling_contexts.add({region, source, {}});
    const auto path = d.callpaths.add({{}, region});
    d.node_properties.add({node, text("rack"), word});
    d.node_domains.add({node, OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY});
    d.location_group_properties.add({Ref<LocationGroup>(1), text("pid"), Value::of(std::uint64_t{4711})});
    d.location_properties.add({second, text("load"), Value::of(0.1)});
    d.metric_recorders.add({metric, second});
    d.coordinates.add({ring, 1, {1}});
    d.io_file_properties.add({file, text("opened by"), Value::of(second)});
    d.io_handle_states.add({handle, OTF2_IO_ACCESS_MODE_READ_ONLY, 0});
    d.calling_context_properties.add({context, text("ip"), word});
    d.callpath_parameters.add({path, parameter, Value::of(std::int64_t{-1})});
    const auto type = d.marker_types.add({"checks", "late", OTF2_SEVERITY_HIGH});
    d.markers.add({20, 30, type, OTF2_MARKER_SCOPE_LOCATION, second.id, "look here"});
    return run;
}

} // namespace froom::test
