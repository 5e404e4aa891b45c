"""A build from three modules of toolz, beside mutmut 3 on the same modules and tests. It downloads toolz."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .common import JOBS, SANDBOX_OPTIONS, BenchmarkError, Setting, note
from .table import Result

VERSION = "1.2.0"
MODULES = ["itertoolz", "dicttoolz", "recipes"]
SOURCES = [f"toolz/{module}.py" for module in MODULES]
TESTS = [f"toolz/tests/test_{module}.py" for module in MODULES]

# No function has this many instances, so every mutant is run.
NO_CAP = ["--max-per-problem", "1000000"]
# A mutant that is dropped for another reason has not been run.
RUN_REASONS = {"survived", "unfinished", "syntax_error"}


@dataclass
class Run:
    seconds: float
    mutants: int
    megabytes: float


def megabytes_below(pid: int) -> float:
    """The memory of a process and all below it. A page that several share counts once."""
    try:
        summary = Path(f"/proc/{pid}/smaps_rollup").read_text()
        children = [
            int(child) for tasks in Path(f"/proc/{pid}/task").glob("*/children") for child in tasks.read_text().split()
        ]
        own = int(summary.split("Pss:")[1].split()[0]) / 1000
    except (OSError, IndexError):
        return 0  # It has just ended.
    return own + sum(map(megabytes_below, children))


def measure(command: list[str], folder: Path) -> Run:
    """Runs a command, and looks at its memory ten times a second."""
    readings = [0.0]
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def watch() -> None:
        while process.returncode is None:
            readings.append(megabytes_below(process.pid))
            time.sleep(0.1)

    threading.Thread(target=watch, daemon=True).start()
    if process.wait():
        raise BenchmarkError(f"{command} failed")
    return Run(time.perf_counter() - start, 0, max(readings))


def run_bugsmith(binary: str, project: Path, options: list[str]) -> Run:
    out = project.parent / "set"
    command = [binary, "build", "repo", ".", "--out", str(out), "--no-cache"]
    command += ["--recipe", "wide", *options, *SANDBOX_OPTIONS]
    for source in SOURCES:
        command += ["--source", source]
    run = measure([*command, "--", *TESTS], project)

    funnel = json.loads((out / "manifest.json").read_text())["funnel"]
    run.mutants = funnel["kept"] + sum(step["dropped"] for step in funnel["steps"] if step["reason"] in RUN_REASONS)
    shutil.rmtree(out)
    return run


def run_mutmut(project: Path) -> Run:
    copy = shutil.copytree(project, project.parent / "for-mutmut")
    with open(copy / "pyproject.toml", "a") as settings:
        settings.write(f"\n[tool.mutmut]\npaths_to_mutate = {SOURCES}\nalso_copy = ['toolz']\n")
        settings.write(f"pytest_add_cli_args_test_selection = {TESTS}\n")
    run = measure([sys.executable, "-m", "mutmut", "run", "--max-children", str(JOBS)], copy)

    for results in (copy / "mutants").rglob("*.py.meta"):
        exit_codes = json.loads(results.read_text())["exit_code_by_key"].values()
        run.mutants += sum(code is not None for code in exit_codes)
    shutil.rmtree(copy)
    return run


def for_100_mutants(runs: list[Run]) -> list[float]:
    """The two tools make other mutants."""
    return [100 * run.seconds / run.mutants for run in runs]


def toolz(setting: Setting) -> list[Result]:
    download = ["pip", "download", "--quiet", "--no-deps", "--no-binary", "toolz", f"toolz=={VERSION}"]
    subprocess.run([sys.executable, "-m", *download], cwd=setting.scratch, check=True)
    shutil.unpack_archive(setting.scratch / f"toolz-{VERSION}.tar.gz", setting.scratch)
    project = setting.scratch / f"toolz-{VERSION}"

    run_ours = partial(run_bugsmith, setting.binary, project)
    capped, uncapped, theirs = setting.take_turns(
        partial(run_ours, []), partial(run_ours, NO_CAP), partial(run_mutmut, project)
    )
    note(f"mutmut ran {theirs[0].mutants} mutants in {max(run.megabytes for run in theirs):.0f} MB")
    results = []
    for cap, ours in (("with the default cap", capped), ("without a cap", uncapped)):
        work = f"100 of toolz's {ours[0].mutants} mutants, {cap}"
        megabytes = max(run.megabytes for run in ours)
        results.append(Result(work, for_100_mutants(ours), "mutmut", for_100_mutants(theirs), megabytes))
    return results
