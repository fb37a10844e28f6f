"""usage: generate_log.py KIND PATH FACTOR

Writes the benchmark's inputs that are neither OTF2 nor large enough to need froom-generate, and prints how many
records they hold.
"""

import json
import random
import sqlite3
import struct
import sys
from pathlib import Path

EPOCH = 1_712_195_495
RANKS = 4


def tau(folder, factor):
    """A ring of ranks. A step has eight calls, a message in and one out."""
    steps = int(30_000 * factor) + 1
    folder.mkdir()
    names = [f'{2 + at} TAU_DEFAULT 0 "solve_{at} [{{solver.cpp}} {{{10 * at + 1},0}}] " EntryExit' for at in range(6)]
    names += ['8 MPI 0 "MPI_Send()  " EntryExit', '9 MPI 0 "MPI_Recv()  " EntryExit',
              '60000 TRACER 0 "EV_INIT" none', '60007 TAU_MESSAGE -7 "MESSAGE_SEND" par',
              '60008 TAU_MESSAGE -8 "MESSAGE_RECV" par']
    for rank in range(RANKS):
        (folder / f"events.{rank}.edf").write_text(
            f'{len(names)} dynamic_trace_events\n# FunctionId Group Tag "Name Type" Parameters\n'
            + "".join(f"{line}\n" for line in names))
        step = [(2 + at, way) for at in range(6) for way in (1, -1)]
        step += [(8, 1), (60007, (rank + 1) % RANKS << 24 | 1024), (8, -1),
                 (9, 1), (60008, (rank - 1) % RANKS << 24 | 1024), (9, -1)]
        opening, *heads = (struct.pack("<iHHq", event, rank, 0, parameter) for event, parameter in [(60000, 3), *step])
        heads = [opening, *heads * steps]
        (folder / f"tautrace.{rank}.0.0.trc").write_bytes(
            b"".join([head + time.to_bytes(8, "little") for time, head in enumerate(heads, EPOCH * 10**6)]))
    return RANKS * len(heads)


def paraver(path, factor):
    """Ranks that compute and pass a message round a ring, with two counters at each MPI call."""
    steps = int(25_000 * factor) + 1
    path.with_suffix(".pcf").write_text(
        "STATES\n0 Idle\n1 Running\n3 Waiting a message\n4 Blocking Send\n\n"
        "EVENT_TYPE\n9 50000001 MPI Point-to-point\nVALUES\n0 Outside MPI\n1 MPI_Send\n2 MPI_Recv\n\n"
        "EVENT_TYPE\n7 42000050 PAPI_TOT_INS [Instr completed]\n7 42000059 PAPI_TOT_CYC [Total cycles]\n")
    lines = []
    for state, call, begin, end in (4, 1, 0, 10), (1, 0, 10, 20), (3, 2, 20, 30), (1, 0, 30, 99):
        for rank in range(1, RANKS + 1):
            own, peer = (f"{task}:1:{task}:1" for task in (rank, rank % RANKS + 1))
            lines += [f"1:{own}:@{begin:02}000:@{end:02}000:{state}",
                      f"2:{own}:@{begin:02}000:50000001:{call}:42000050:{7307 * end}:42000059:{3824 * end}"]
            lines += [f"3:{own}:@00000:@10000:{peer}:@20000:@30000:1024:7"] * (call == 1)
    step = "".join(f"{line}\n" for line in lines)
    with path.open("w") as file:
        file.write(f"#Paraver (04/04/2024 at 01:51):{steps + 1}00000_ns:1({RANKS}):1:"
                   f"{RANKS}({','.join(['1:1'] * RANKS)}),1\nc:1:1:{RANKS}:{':'.join(map(str, range(1, RANKS + 1)))}\n")
        file.writelines(step.replace("@", str(number)) for number in range(1, steps + 1))
    return steps * len(lines)


def flink(path, factor):
    """A batch job whose vertices run one after another, with all that Flink writes for each subtask."""
    width = 500
    job = "/jobs/" + "a" * 32
    start = EPOCH * 1000
    vertices = [{"id": f"{at:032x}", "name": f"Map {at}", "parallelism": width, "status": "FINISHED",
                 "start-time": start + 1000 * at, "end-time": start + 1000 * at + 900}
                for at in range(int(60 * factor) + 1)]
    entries = {job: {"jid": "a" * 32, "name": "generated", "state": "FINISHED", "start-time": start,
                     "end-time": vertices[-1]["end-time"], "vertices": vertices}}
    states = ["CREATED", "SCHEDULED", "DEPLOYING", "INITIALIZING", "RUNNING"]
    for vertex in vertices:
        begin, end = vertex["start-time"], vertex["end-time"]
        times = {state: begin + 10 * at for at, state in enumerate(states)} | {"FINISHED": end}
        times |= dict.fromkeys(["CANCELING", "CANCELED", "FAILED", "RECONCILING"], 0)
        tasks = [{"subtask": at, "endpoint": f"n{at // 32:03}:34877", "duration": 880} for at in range(width)]
        entries[f"{job}/vertices/{vertex['id']}/subtasktimes"] = {
            "id": vertex["id"], "name": vertex["name"], "subtasks": [task | {"timestamps": times} for task in tasks]}
        attempts = [task | {
            "status": "FINISHED", "attempt": 0, "start-time": times["DEPLOYING"], "end-time": end,
            "metrics": {f"{way}-{what}{ending}": value for way in ("read", "write") for what in ("bytes", "records")
                        for ending, value in (("", 2_900_078 + at), ("-complete", True))}
            | {"accumulated-backpressured-time": 0, "accumulated-idle-time": 20, "accumulated-busy-time": 840.0},
            "taskmanager-id": f"{at // 32:036}", "status-duration": dict.fromkeys(states, 10) | {"RUNNING": 860},
            "start_time": times["DEPLOYING"]} for at, task in enumerate(tasks)]
        entries[f"{job}/vertices/{vertex['id']}"] = {"id": vertex["id"], "name": vertex["name"], "subtasks": attempts}
        for at, attempt in enumerate(attempts):
            place = f"{job}/vertices/{vertex['id']}/subtasks/{at}/attempts/0"
            entries[place] = attempt
            entries[f"{place}/accumulators"] = {
                "subtask": at, "attempt": 0, "id": f"{'e' * 32}_{vertex['id']}_{at}_0", "user-accumulators": []}
    path.write_text(json.dumps({"archive": [{"path": key, "json": json.dumps(value, separators=(",", ":"))}
                                            for key, value in entries.items()]}, separators=(",", ":")))
    return len(vertices) * width


def readings(count):
    numbers = random.Random(1)
    return [f"{numbers.uniform(800, 3000):.2f}" for _ in range(count)]


def prometheus(path, factor):
    hosts, count = 64, int(30_000 * factor) + 1
    values = ",".join(f'[{EPOCH + 15 * at}.804,"{value}"]' for at, value in enumerate(readings(count)))
    series = (f'{{"metric":{{"__name__":"node_power_watts","instance":"n{host:03}:9100"}},"values":[{values}]}}'
              for host in range(hosts))
    path.write_text(f'{{"status":"success","data":{{"resultType":"matrix","result":[{",".join(series)}]}}}}')
    return hosts * count


def cockpit(folder, factor):
    hosts, cores, count = [f"n{host:03}" for host in range(32)], 72, int(1440 * factor) + 1
    folder.mkdir()
    (folder / "meta.json").write_text(json.dumps({
        "jobId": 1, "cluster": "generated", "numNodes": len(hosts), "startTime": EPOCH, "duration": 60 * count,
        "resources": [{"hostname": host} for host in hosts]}))
    values = ",".join(readings(count))
    series = ",".join(f'{{"hostname":"{host}","id":"{core}","data":[{values}]}}'
                      for host in hosts for core in range(cores))
    (folder / "data.json").write_text(
        f'{{"clock":{{"core":{{"unit":{{"base":"Hz","prefix":"M"}},"timestep":60,"series":[{series}]}}}}}}')
    return len(hosts) * cores * count


def nsight(path, factor):
    """Each kernel has its launch, inside an NVTX range."""
    launches = int(250_000 * factor) + 1
    process = 1 << 48 | 4100 << 24
    numbers = f"FROM (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {launches}) SELECT i FROM n)"
    database = sqlite3.connect(path)
    database.executescript(f"""
        CREATE TABLE META_DATA_EXPORT AS SELECT 'EXPORT_PRODUCT_NAME' name, 'NVIDIA Nsight Systems' value;
        CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT {EPOCH}000000000 utcEpochNs;
        CREATE TABLE TARGET_INFO_SYSTEM_ENV AS SELECT 'Hostname' name, 'n001' value;
        CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
        INSERT INTO StringIds SELECT i - 1, 'kernel_' || i {numbers} LIMIT 32;
        INSERT INTO StringIds VALUES (32, 'cudaLaunchKernel_v7000');
        CREATE TABLE NVTX_EVENTS AS SELECT 50000 * i start, 50000 * i + 15000 "end", 59 eventType,
            'layer ' || (i % 24) text, NULL textId, {process + 4100} globalTid, NULL endGlobalTid, 0 domainId {numbers};
        CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT 50000 * i + 3000 start, 50000 * i + 9000 "end",
            {process + 4100} globalTid, i correlationId, 32 nameId, 0 returnValue {numbers};
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 50000 * i + 20000 start, 50000 * i + 60000 "end", 0 deviceId,
            1 contextId, 7 streamId, i correlationId, {process} globalPid, (i - 1) % 32 demangledName,
            (i - 1) % 32 shortName, 32 registersPerThread, 1024 gridX, 1 gridY, 1 gridZ, 128 blockX, 1 blockY, 1 blockZ,
            0 staticSharedMemory, 0 dynamicSharedMemory {numbers};""")
    database.close()
    return 3 * launches


def flows(path, factor):
    """A Chrome trace whose flows all have one id."""
    count = int(1_000_000 * factor) + 1
    with path.open("w") as file:
        file.write('[{"ph":"M","name":"process_name","pid":1,"args":{"name":"flows"}}')
        for tid in 1, 2:
            file.write(f',\n{{"ph":"X","name":"main","pid":1,"tid":{tid},"ts":0,"dur":{10 * count + 10}}}')
        file.writelines(f',\n{{"ph":"s","id":1,"cat":"f","name":"f","pid":1,"tid":1,"ts":{at}1}}'
                        f',\n{{"ph":"f","bp":"e","id":1,"cat":"f","name":"f","pid":1,"tid":2,"ts":{at}5}}'
                        for at in range(1, count + 1))
        file.write("]\n")
    return 2 * count


if __name__ == "__main__":
    KINDS = {kind.__name__: kind for kind in (tau, paraver, flink, prometheus, cockpit, nsight, flows)}
    if len(sys.argv) != 4 or sys.argv[1] not in KINDS:
        sys.exit(f"{__doc__}KIND is one of {', '.join(KINDS)}.")
    print(KINDS[sys.argv[1]](Path(sys.argv[2]), float(sys.argv[3])))
