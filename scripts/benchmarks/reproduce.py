"""`reproduce run` on 50 recorded candidates for gson, beside a `javac` and a `java` for each."""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .common import (
    JOBS,
    BenchmarkError,
    Row,
    Setting,
    read_compressed_rows,
    read_rows,
    reference_file,
    run_command,
    seconds_of,
    write_rows,
)
from .table import Result

BUG = "google_gson-2134"
RECORDED_RUN = "debian-starcoder"
PROCESS_LIMIT_SECONDS = 600
# JUnit 4's own command line cannot select a method.
ONE_METHOD_RUNNER = """
import org.junit.runner.*;
public class One {
    public static void main(String[] names) throws Exception {
        Request request = Request.method(Class.forName(names[0]), names[1]);
        System.exit(new JUnitCore().run(request).getFailureCount());
    }
}"""


@dataclass
class Project:
    folder: Path
    # The class path of the libraries that it needs.
    libraries: str

    @property
    def tests(self) -> Path:
        return self.folder / "src/test/java"


@dataclass
class PlainRun:
    seconds: float
    outcomes: list[str]


def recorded_row(file_name: str) -> Row:
    """The bug's row in a file of LIBRO's data. A report belongs to no run."""
    path = reference_file(f"libro/{file_name}")
    for row in read_compressed_rows(path):
        if row["bug_id"] == BUG and row.get("run", RECORDED_RUN) == RECORDED_RUN:
            return row
    raise BenchmarkError(f"{path} has no row for {BUG}")


def write_inputs(scratch: Path) -> None:
    # bugsmith runs a repeated text once, which would flatter it. A comment makes each one distinct.
    samples = recorded_row("runs.jsonl.gz")["samples"]
    distinct = [{"test": f"{sample['test']}// {sample['n']}"} for sample in samples]
    write_rows(scratch / "samples", distinct)
    write_rows(scratch / "report", [recorded_row("reports.jsonl.gz")])


def host_with_candidate(project: Project, sample: Row) -> str:
    """The source of the host with the candidate in it, by the choices that bugsmith recorded."""
    _, new_name = sample["injected_test"].split("#")
    old_name = new_name[: -len("AutoGen")]
    test = sample["test"].replace("Assert.fail", "fail").replace("Assert.assert", "assert")
    test = test.replace(f"{old_name}(", f"{new_name}(")

    host: str = (project.tests / sample["host"]).read_text()
    imports = "".join(f"\nimport {name};" for name in sample["added_imports"])
    host = host.replace("\nimport ", imports + "\nimport ", 1)

    before_last_brace = host[: host.rindex("}")]
    return f"{before_last_brace}@Test\n{test}\n}}\n"


def succeeds(*command: str | Path) -> bool:
    run = subprocess.run(command, capture_output=True, timeout=PROCESS_LIMIT_SECONDS)
    return run.returncode == 0


def javac_succeeds(classpath: str, out: Path, *arguments: str | Path) -> bool:
    return succeeds("javac", "-proc:none", "-cp", classpath, "-d", out, *arguments)


def plain_outcome(project: Project, scratch: Path, sample: Row) -> str:
    """Compiles and runs one candidate against the classes in `scratch`."""
    folder = scratch / str(sample["n"])
    folder.mkdir()
    source = folder / Path(sample["host"]).name
    source.write_text(host_with_candidate(project, sample))

    classpath = f"{scratch / 'classes'}:{project.libraries}"
    if not javac_succeeds(classpath, folder, "-sourcepath", project.tests, source):
        return "compile_error"
    test_class, method = sample["injected_test"].split("#")
    if succeeds("java", "-cp", f"{folder}:{classpath}", "One", test_class, method):
        return "pass"
    return "fail"


def run_plain_processes(project: Project, samples: list[Row]) -> PlainRun:
    """Like bugsmith, this compiles the project once and runs `JOBS` candidates at a time."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        runner = scratch / "One.java"
        runner.write_text(ONE_METHOD_RUNNER)
        java_files = project.folder.glob("src/main/**/*.java")
        sources = [file for file in java_files if file.name != "module-info.java"]

        start = time.perf_counter()
        if not javac_succeeds(project.libraries, scratch / "classes", runner, *sources):
            raise BenchmarkError("the project does not compile")
        with ThreadPoolExecutor(JOBS) as pool:
            outcomes = list(pool.map(partial(plain_outcome, project, scratch), samples))
        return PlainRun(time.perf_counter() - start, outcomes)


def gson(setting: Setting) -> list[Result]:
    if "BUGSMITH_JAVA" not in os.environ:
        raise BenchmarkError("set BUGSMITH_JAVA to a folder that setup_java.sh has filled")
    java = Path(os.environ["BUGSMITH_JAVA"]).resolve()
    project = Project(java / BUG / "buggy", (java / "junit4.classpath").read_text().strip())

    scratch = setting.scratch
    write_inputs(scratch)
    command: list[str | Path] = [setting.binary, "reproduce", "run", "--original"]
    command += ["--report", scratch / "report", "--samples", scratch / "samples"]
    command += ["--project", project.folder, "--classpath", project.libraries]
    command += ["--jobs", str(JOBS), "--out", scratch / "out"]
    run_command(command)
    samples = read_rows(scratch / "out/runs.jsonl")[0]["samples"]

    ours, theirs = setting.take_turns(partial(run_command, command), partial(run_plain_processes, project, samples))
    if theirs[0].outcomes != [sample["buggy"] for sample in samples]:
        raise BenchmarkError("javac and java judge a candidate otherwise")
    work = f"{len(samples)} candidate tests for gson"
    return [Result(work, seconds_of(ours), "`javac` and `java` for each", seconds_of(theirs))]
