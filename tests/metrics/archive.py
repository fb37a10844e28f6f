"""The metric values of an archive, as python3-otf2 reads them."""

from collections import namedtuple

import otf2
from harness import froom

Value = namedtuple("Value", "host process location name unit mode seconds value after_gap")


def metric_values(folder):
    """Verify the archive, and list its values. Seconds count from its global offset."""
    froom("verify", folder)
    values = []
    with otf2.reader.open(str(folder / "traces.otf2")) as trace:
        clock = trace.definitions.clock_properties
        for location, event in trace.events:
            if isinstance(event, otf2.events.Metric) and isinstance(event.metric, otf2.definitions.MetricInstance):
                member = event.metric.metric_class.members[0]
                values.append(Value(location.group.system_tree_parent.name, location.group.name, location.name,
                                    member.name, member.unit, str(member.metric_mode).split(".")[-1],
                                    (event.time - clock.global_offset) / clock.timer_resolution, event.values[0],
                                    any(mark.name == "FROOM::AFTER_GAP" for mark in event.attributes or {})))
    return values
