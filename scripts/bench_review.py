#!/usr/bin/env python3
"""Times the review page's start and its answers on a data set grown to 200,000 records.

Name a built folder to grow, or none for the made-up sample. Exits 1 if the start takes 2 s or an answer 100 ms.
"""

import hashlib
import itertools
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from benchlib import RUN, Row, measure, read_rows, release_binary, write_rows

RECORDS = 200_000
DECISIONS = 20_000
STARTS = 5
REQUESTS = 20


def grow(seed: Path, out: Path) -> list[str]:
    """Repeats the records of `seed` under new keys and ids, and returns the keys."""
    shutil.copytree(seed, out)
    groups: dict[str, list[tuple[str, Row]]] = defaultdict(list)
    for instance, evidence in zip(read_rows(seed / "instances.jsonl"), read_rows(seed / "evidence.jsonl")):
        groups[evidence["key"]] += [("instances", instance), ("evidence", evidence)]
    for dropped in read_rows(seed / "dropped.jsonl"):
        groups[dropped["key"]].append(("dropped", dropped))
    keys = [hashlib.sha256(str(number).encode()).hexdigest()[:32] for number in range(RECORDS)]
    with ExitStack() as stack:
        names = ("instances", "evidence", "dropped")
        files = {name: stack.enter_context((out / f"{name}.jsonl").open("w")) for name in names}
        for number, (key, rows) in enumerate(zip(keys, itertools.cycle(groups.values()))):
            for name, row in rows:
                new = {"key": key, "instance_id": f"{row.get('instance_id')}.{number}"}
                files[name].write(json.dumps({field: new.get(field, value) for field, value in row.items()}) + "\n")
    decisions = ({"key": key, "decision": "exclude", "reason": "not a bug"} for key in keys[:: RECORDS // DECISIONS])
    write_rows(out / "decisions.jsonl", decisions)
    return keys


@contextmanager
def serve(bugsmith: str, folder: Path) -> Iterator[tuple[str, int]]:
    command = [bugsmith, "review", str(folder), "--port", "0", "--reviewer", "benchmark"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            assert process.stdout
            yield process.stdout.readline().split("/")[2], process.pid
        finally:
            process.kill()


def request(host: str, path: str, body: Row | None = None) -> float:
    """The milliseconds until the whole answer is there."""
    start = time.perf_counter()
    connection = HTTPConnection(host)
    headers = {"Origin": f"http://{host}", "Content-Type": "application/json"}
    connection.request("POST" if body else "GET", path, json.dumps(body) if body else None, headers)
    response = connection.getresponse()
    answer = response.read()
    connection.close()
    if response.status != 200:
        sys.exit(f"{path} gave {response.status}: {answer!r}")
    return (time.perf_counter() - start) * 1000


def main() -> None:
    bugsmith = release_binary()
    with tempfile.TemporaryDirectory() as scratch:
        seed, folder = Path(sys.argv[1] if sys.argv[1:] else f"{scratch}/seed"), Path(scratch, "set")
        if not sys.argv[1:]:
            measure([bugsmith, "build", "fixeval", "--sample", "--out", seed, *RUN])
        record = f"/records/{grow(seed, folder)[RECORDS // 2]}"
        size = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
        print(f"records           {RECORDS:,} in {size:.0f} MB, with {DECISIONS:,} decisions")

        starts = []
        for _ in range(STARTS):
            start = time.perf_counter()
            with serve(bugsmith, folder) as (host, _):
                request(host, "/")
                starts.append(time.perf_counter() - start)
        print(f"start, first page {statistics.median(starts):.2f} s, at worst {max(starts):.2f} s")

        cases: list[tuple[str, str, Row | None]] = [
            ("overview", "/", None),
            ("list", "/records", None),
            ("list, last page", "/records?review=undecided&order=shuffled&page=9999", None),
            ("search, common", "/records?q=input", None),
            ("search, absent", "/records?q=print(input(in", None),
            ("record", f"{record}?review=undecided", None),
            ("record in search", f"{record}?q=print(input(in", None),
            ("decision, synced", f"{record}?review=undecided", {"decision": "keep"}),
        ]
        medians = []
        with serve(bugsmith, folder) as (host, pid):
            for name, path, body in cases:
                times = [request(host, path, body) for _ in range(REQUESTS)]
                medians.append(statistics.median(times))
                print(f"{name:<17} {medians[-1]:.0f} ms, at worst {max(times):.0f} ms")
            peak = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
            print(f"memory            {peak * 1024 / 1e6:.0f} MB")
    sys.exit(statistics.median(starts) >= 2 or max(medians) >= 100)


if __name__ == "__main__":
    main()
