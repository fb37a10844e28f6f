"""A program and a pipeline file that were written for release 1.0 still work."""

import os
import subprocess
import tempfile
from pathlib import Path

import otf2

BIN = Path(os.environ["FROOM"]).parent

with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    subprocess.run([BIN / "froom-generate", "deep", scratch / "in", "--locations=0.125", "--events=0.0001"],
                   stdout=subprocess.DEVNULL, check=True)
    (scratch / "list").write_text(f"first={scratch}/in/run0\n")
    said = subprocess.check_output([BIN / "written-for-1.0", Path(__file__).with_name("pipeline_1_0.toml"),
                                    scratch / "in" / "run1", scratch / "list", scratch], text=True)
    for words in " on 1 rank\n", "merged is sound: 4 locations, 808 events, 8 messages", "interrupted":
        assert words in said, said
    assert "<html" in (scratch / "page").read_text()

    with otf2.reader.open(str(scratch / "merged" / "traces.otf2")) as trace:
        events = [event for _, event in trace.events]
        assert {group.name.split(":")[0] for group in trace.definitions.location_groups} == {"first", "second"}
    assert {event.region.name for event in events if isinstance(event, otf2.events.Enter)} > {"main!", "end"}
    assert {event.msg_length for event in events if isinstance(event, otf2.events.MpiSend)} == {1}
