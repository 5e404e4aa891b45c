"""Builds from whole projects, beside mutmut 3 on the same sources and tests. It downloads and installs them."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from .common import BenchmarkError, Setting, note, run_command
from .table import Result

MUTMUT = "mutmut==3.10.0"
# It is stopped after so long. It takes its quickest mutants first, so that flatters it.
MUTMUT_SECONDS = 240
# mutmut's exit code for a mutant that no test reaches. It runs those no more than we do.
UNREACHED = 33
# A mutant that is dropped for another reason has not been run.
RUN_REASONS = {"survived", "unfinished", "syntax_error"}


@dataclass
class Project:
    name: str
    version: str
    sources: str
    # What its tests need, besides pytest.
    packages: list[str] = field(default_factory=list)
    # What mutmut must be told before the tests pass under it.
    mutmut_arguments: list[str] = field(default_factory=list)


PROJECTS = [
    Project("itsdangerous", "2.2.0", "src", ["freezegun"]),
    Project("python-dotenv", "1.2.5", "src", ["click", "ipython"]),
    Project("pytest-httpserver", "1.2.1", "pytest_httpserver", ["requests", "toml"]),
    Project(
        "humanize",
        "4.17.0",
        "src",
        ["freezegun", "pytest-benchmark", "pytest-codspeed"],
        ["--benchmark-disable", "-k", "not (test_update_translations or test_naturalsize or test_natural_list)"],
    ),
    Project("natsort", "8.4.0", "natsort", ["hypothesis", "pytest-mock"]),
    Project("cachetools", "8.0.5", "src"),
    Project("sqlparse", "0.6.1", "sqlparse"),
    Project("tabulate", "0.10.0", "tabulate", ["wcwidth"]),
]


@dataclass
class Run:
    seconds: float
    mutants: int
    megabytes: float = 0


def install(project: Project, folder: Path) -> None:
    """Puts its source distribution into `source`, and installs that with `-e` into `venv`."""
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    pip = [str(folder / "venv/bin/pip"), "--quiet", "--disable-pip-version-check"]
    requirement = f"{project.name}=={project.version}"
    subprocess.run([*pip, "download", "--no-deps", "--no-binary", project.name, requirement], cwd=folder, check=True)
    shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder / "unpacked")
    next((folder / "unpacked").iterdir()).rename(folder / "source")
    subprocess.run([*pip, "install", "-e", "source", "pytest", MUTMUT, *project.packages], cwd=folder, check=True)


def run_bugsmith(binary: str, folder: Path) -> Run:
    out = folder / "set"
    options = ["--python", str(folder / "venv/bin/python"), "--recipe", "wide", "--no-cache"]
    run = run_command([binary, "build", "repo", folder / "source", "--out", out, *options])

    funnel = json.loads((out / "manifest.json").read_text())["funnel"]
    mutants = funnel["kept"] + sum(step["dropped"] for step in funnel["steps"] if step["reason"] in RUN_REASONS)
    rows = b"".join(file.read_bytes() for file in sorted(out.glob("*.jsonl")))
    note(f"the rows have SHA-256 {hashlib.sha256(rows).hexdigest()}")
    shutil.rmtree(out)
    return Run(run.seconds, mutants, run.megabytes)


def run_mutmut(project: Project, folder: Path) -> Run:
    copy = shutil.copytree(folder / "source", folder / "for-mutmut")
    with open(copy / "pyproject.toml", "a") as settings:
        settings.write(f"\n[tool.mutmut]\nsource_paths = ['{project.sources}']\n")
        settings.write(f"pytest_add_cli_args = {project.mutmut_arguments}\n")
    programs = folder / "venv/bin"
    environment = {**os.environ, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}

    start = time.perf_counter()
    with open(folder / "mutmut.log", "w") as log:
        command = [str(programs / "mutmut"), "run"]
        process = subprocess.Popen(command, cwd=copy, env=environment, stdout=log, stderr=log, start_new_session=True)
    with suppress(subprocess.TimeoutExpired):
        process.wait(MUTMUT_SECONDS)
    seconds = time.perf_counter() - start
    # An interrupt has it write down its results.
    for ending in (signal.SIGINT, signal.SIGKILL):
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, ending)
            process.wait(5)

    exit_codes = []
    for results in (copy / "mutants").rglob("*.py.meta"):
        exit_codes += json.loads(results.read_text())["exit_code_by_key"].values()
    shutil.rmtree(copy)
    mutants = sum(code not in (None, UNREACHED) for code in exit_codes)
    if not mutants:
        raise BenchmarkError(f"mutmut ran no mutant of {project.name}: {(folder / 'mutmut.log').read_text()[-2000:]}")
    note(f"mutmut ran {mutants} mutants of {project.name} in {seconds:.0f} s, and left {exit_codes.count(None)}")
    return Run(seconds, mutants)


def for_100_mutants(runs: list[Run]) -> list[float]:
    """The two tools make other mutants."""
    return [100 * run.seconds / run.mutants for run in runs]


def beside_mutmut(project: Project, setting: Setting) -> list[Result]:
    folder = setting.scratch
    install(project, folder)
    ours, theirs = setting.take_turns(
        partial(run_bugsmith, setting.binary, folder), partial(run_mutmut, project, folder)
    )
    work = f"100 of the {ours[0].mutants} mutants of {project.name} {project.version}"
    megabytes = max(run.megabytes for run in ours)
    return [Result(work, for_100_mutants(ours), "mutmut", for_100_mutants(theirs), megabytes)]
