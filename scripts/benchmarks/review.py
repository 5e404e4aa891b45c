"""The review page's start and its answers, on the made-up sample grown to 200,000 records."""

from __future__ import annotations

import hashlib
import itertools
import json
import shutil
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from .common import (
    SANDBOX_OPTIONS,
    BenchmarkError,
    Row,
    Setting,
    instances_with_evidence,
    peak_megabytes,
    read_rows,
    run_command,
    write_rows,
)
from .table import Result

RECORDS = 200_000
DECISIONS = 20_000
STARTS = 5
REQUESTS = 20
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
    """Returns the seconds until the whole answer is there."""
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
        raise BenchmarkError(f"{request.path} gave {response.status}: {answer!r}")
    return time.perf_counter() - start


def time_starts(bugsmith: str, folder: Path) -> list[float]:
    """The seconds from starting the server to having its first page."""
    times = []
    for _ in range(STARTS):
        start = time.perf_counter()
        with serve(bugsmith, folder) as server:
            send(server, Request("the overview", "/"))
            times.append(time.perf_counter() - start)
    return times


def requests_about(key: str) -> list[Request]:
    return [
        Request("the overview", "/"),
        Request("the last page of a list", "/records?review=undecided&order=shuffled&page=9999"),
        Request("a search", "/records?q=input"),
        Request("the weakest problems", "/problems"),
        Request("drawing a sample", "/records?sample=100"),
        Request("a record", f"/records/{key}?review=undecided"),
        Request("a decision", f"/records/{key}?review=undecided", {"decision": "keep"}),
    ]


def grown_sample(setting: Setting) -> list[Result]:
    seed = setting.scratch / "seed"
    run_command([setting.binary, "build", "fixeval", "--sample", "--out", seed, *SANDBOX_OPTIONS])
    folder = setting.scratch / "set"
    keys = grow(seed, folder)

    start = Result(f"Reviewing {RECORDS:,} records: the start", time_starts(setting.binary, folder))
    results = [start]
    with serve(setting.binary, folder) as server:
        for request in requests_about(keys[RECORDS // 2]):
            results.append(Result(f"The same: {request.name}", [send(server, request) for _ in range(REQUESTS)]))
        start.megabytes = peak_megabytes(server.pid)
    return results
