#!/usr/bin/env python3
"""Times `reproduce run` on 50 recorded candidates for gson beside a `javac` and a `java` process for each.

It needs BUGSMITH_JAVA (see setup_java.sh) and BUGSMITH_REFERENCE_DATA. The plain processes are not confined.
"""

from __future__ import annotations

import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchlib import JOBS, Row, measure, median, read_rows, release_binary, write_rows

BUG = "google_gson-2134"
RUN = "debian-starcoder"
# JUnit 4's own command line cannot select a method.
ONE_METHOD = """
import org.junit.runner.*;
public class One {
    public static void main(String[] names) throws Exception {
        System.exit(new JUnitCore().run(Request.method(Class.forName(names[0]), names[1])).getFailureCount());
    }
}"""


def recorded(name: str) -> Row:
    with gzip.open(Path(os.environ["BUGSMITH_REFERENCE_DATA"], "libro", name), "rt") as file:
        rows: list[Row] = [json.loads(line) for line in file]
    return next(row for row in rows if row["bug_id"] == BUG and row.get("run", RUN) == RUN)


def inject(sample: Row, tests: Path) -> str:
    """The host with the candidate in it, by the choices that bugsmith recorded."""
    method = sample["injected_test"].split("#")[1]
    test = sample["test"].replace("Assert.fail", "fail").replace("Assert.assert", "assert")
    test = test.replace(method[: -len("AutoGen")] + "(", method + "(")
    imports = "".join(f"\nimport {name};" for name in sample["added_imports"])
    host: str = (tests / sample["host"]).read_text().replace("\nimport ", imports + "\nimport ", 1)
    return f"{host[: host.rindex('}')]}@Test\n{test}\n}}\n"


def one_process_each(samples: list[Row], project: Path, libraries: str, scratch: Path) -> tuple[float, list[str]]:
    """Like bugsmith, it compiles the project once and runs `JOBS` candidates at a time."""
    tests, classes = project / "src/test/java", scratch / "classes"
    classpath = f"{classes}:{libraries}"

    def succeeds(*command: str | Path) -> bool:
        return subprocess.run(command, capture_output=True, timeout=600).returncode == 0

    def outcome(sample: Row) -> str:
        folder = scratch / str(sample["n"])
        folder.mkdir()
        file = folder / Path(sample["host"]).name
        file.write_text(inject(sample, tests))
        if not succeeds("javac", "-proc:none", "-cp", classpath, "-sourcepath", tests, "-d", folder, file):
            return "compile_error"
        names = sample["injected_test"].split("#")
        return "pass" if succeeds("java", "-cp", f"{folder}:{classpath}", "One", *names) else "fail"

    (scratch / "One.java").write_text(ONE_METHOD)
    sources = [file for file in project.glob("src/main/**/*.java") if file.name != "module-info.java"]
    start = time.perf_counter()
    if not succeeds("javac", "-proc:none", "-cp", libraries, "-d", classes, scratch / "One.java", *sources):
        sys.exit("the project does not compile")
    with ThreadPoolExecutor(JOBS) as pool:
        outcomes = list(pool.map(outcome, samples))
    return time.perf_counter() - start, outcomes


def main() -> None:
    bugsmith, java = release_binary(), Path(os.environ["BUGSMITH_JAVA"]).resolve()
    project, libraries = java / BUG / "buggy", (java / "junit4.classpath").read_text().strip()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run = recorded("runs.jsonl.gz")
        # bugsmith runs a repeated text once, which would flatter it.
        write_rows(scratch / "samples", ({"test": f"{row['test']}// {row['n']}"} for row in run["samples"]))
        write_rows(scratch / "report", [recorded("reports.jsonl.gz")])
        command: list[str | Path] = [bugsmith, "reproduce", "run", "--original", "--jobs", str(JOBS)]
        command += ["--report", scratch / "report", "--samples", scratch / "samples", "--out", scratch / "out"]
        command += ["--project", project, "--classpath", libraries]
        ours = median(measure(command) for _ in range(3))
        samples = read_rows(scratch / "out/runs.jsonl")[0]["samples"]
        peer, outcomes = one_process_each(samples, project, libraries, scratch)
    agree = sum(theirs == sample["buggy"] for theirs, sample in zip(outcomes, samples))
    print(f"candidates      {len(samples)}, of which javac and java judge {agree} as we do")
    print(f"javac and java  {peer:.1f} s")
    print(f"bugsmith        {ours.seconds:.1f} s, {ours.seconds / peer:.2f} of that")
    sys.exit(agree != len(samples))


if __name__ == "__main__":
    main()
