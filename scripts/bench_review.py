#!/usr/bin/env python3
"""Times the review page's start and its answers on a data set grown to 200,000 records.

Usage: bench_review.py [BUILT_FOLDER]

Without a folder it grows the made-up sample. It exits 1 if the start takes 2 s or an answer 100 ms.
"""

from __future__ import annotations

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
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from benchlib import (
    SANDBOX_OPTIONS,
    Row,
    describe_times,
    instances_with_evidence,
    peak_megabytes,
    read_rows,
    release_binary,
    run_command,
    write_rows,
)

RECORDS = 200_000
DECISIONS = 20_000
STARTS = 5
REQUESTS = 20
SLOW_START_SECONDS = 2
SLOW_ANSWER_MILLISECONDS = 100
RECORD_FILES = ("instances.jsonl", "evidence.jsonl", "dropped.jsonl")


@dataclass
class Line:
    """A row, and the file of a data set that holds it."""

    file_name: str
    row: Row


@dataclass
class Server:
    host: str
    pid: int


@dataclass
class Request:
    name: str
    path: str
    # A request with a body is a POST.
    body: Row | None = None


def read_records(folder: Path) -> list[list[Line]]:
    """The lines of each record. A mutant has two for each of its cuts."""
    lines_by_key: dict[str, list[Line]] = defaultdict(list)
    for instance, evidence in instances_with_evidence(folder):
        lines_by_key[evidence["key"]].append(Line("instances.jsonl", instance))
        lines_by_key[evidence["key"]].append(Line("evidence.jsonl", evidence))
    for dropped in read_rows(folder / "dropped.jsonl"):
        lines_by_key[dropped["key"]].append(Line("dropped.jsonl", dropped))
    return list(lines_by_key.values())


def renamed(row: Row, key: str, number: int) -> Row:
    """A copy of `row` for the record with this key and number."""
    copy = dict(row)
    if "key" in copy:
        copy["key"] = key
    if "instance_id" in copy:
        copy["instance_id"] = f"{row['instance_id']}.{number}"
    return copy


def grow(seed: Path, out: Path) -> list[str]:
    """Repeats the records of `seed` under new keys and ids, and returns the keys."""
    shutil.copytree(seed, out)
    keys = [hashlib.sha256(str(number).encode()).hexdigest()[:32] for number in range(RECORDS)]

    records = itertools.cycle(read_records(seed))
    with ExitStack() as stack:
        files = {name: stack.enter_context((out / name).open("w")) for name in RECORD_FILES}
        for number, key in enumerate(keys):
            for line in next(records):
                files[line.file_name].write(json.dumps(renamed(line.row, key, number)) + "\n")

    decided_keys = keys[:: RECORDS // DECISIONS]
    decisions = [{"key": key, "decision": "exclude", "reason": "not a bug"} for key in decided_keys]
    write_rows(out / "decisions.jsonl", decisions)
    return keys


@contextmanager
def serve(bugsmith: str, folder: Path) -> Iterator[Server]:
    process = subprocess.Popen(
        [bugsmith, "review", str(folder), "--port", "0", "--reviewer", "benchmark"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    with process:
        try:
            assert process.stdout
            # The first line is an address such as `http://127.0.0.1:40000/`.
            host = process.stdout.readline().split("/")[2]
            yield Server(host, process.pid)
        finally:
            process.kill()


def send(server: Server, request: Request) -> float:
    """Returns the milliseconds until the whole answer is there."""
    start = time.perf_counter()
    connection = HTTPConnection(server.host)
    headers = {"Origin": f"http://{server.host}", "Content-Type": "application/json"}
    if request.body is None:
        connection.request("GET", request.path, headers=headers)
    else:
        connection.request("POST", request.path, json.dumps(request.body), headers)
    response = connection.getresponse()
    answer = response.read()
    connection.close()
    if response.status != 200:
        sys.exit(f"{request.path} gave {response.status}: {answer!r}")
    return (time.perf_counter() - start) * 1000


def time_starts(bugsmith: str, folder: Path) -> float:
    """Prints and returns the median seconds from starting the server to having its first page."""
    times = []
    for _ in range(STARTS):
        start = time.perf_counter()
        with serve(bugsmith, folder) as server:
            send(server, Request("overview", "/"))
            times.append(time.perf_counter() - start)
    print(f"start, first page {describe_times(times, 's', 2)}")
    return statistics.median(times)


def time_answers(server: Server, key: str) -> float:
    """Prints the times of each kind of request, and returns the highest median in milliseconds."""
    requests = [
        Request("overview", "/"),
        Request("list", "/records"),
        Request("list, last page", "/records?review=undecided&order=shuffled&page=9999"),
        Request("search, common", "/records?q=input"),
        Request("search, absent", "/records?q=print(input(in"),
        Request("drawing a sample", "/records?sample=100"),
        Request("record", f"/records/{key}?review=undecided"),
        Request("record in search", f"/records/{key}?q=print(input(in"),
        Request("decision, synced", f"/records/{key}?review=undecided", {"decision": "keep"}),
    ]
    medians = []
    for request in requests:
        times = [send(server, request) for _ in range(REQUESTS)]
        print(f"{request.name:<17} {describe_times(times, 'ms', 0)}")
        medians.append(statistics.median(times))
    return max(medians)


def main() -> None:
    bugsmith = release_binary()

    with tempfile.TemporaryDirectory() as scratch:
        if len(sys.argv) > 1:
            seed = Path(sys.argv[1])
        else:
            seed = Path(scratch, "seed")
            run_command([bugsmith, "build", "fixeval", "--sample", "--out", seed, *SANDBOX_OPTIONS])

        folder = Path(scratch, "set")
        keys = grow(seed, folder)
        megabytes = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
        print(f"records           {RECORDS:,} in {megabytes:.0f} MB, with {DECISIONS:,} decisions")

        start_seconds = time_starts(bugsmith, folder)
        with serve(bugsmith, folder) as server:
            answer_milliseconds = time_answers(server, keys[RECORDS // 2])
            print(f"memory            {peak_megabytes(server.pid):.0f} MB")

    if start_seconds >= SLOW_START_SECONDS or answer_milliseconds >= SLOW_ANSWER_MILLISECONDS:
        sys.exit(1)


if __name__ == "__main__":
    main()
