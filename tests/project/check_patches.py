"""Applies each patch of an export with git, and holds its two lists against a plain run of pytest.

The arguments are the project's folder, the exported file, and any arguments for pytest.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# It only writes down what pytest reports.
PLUGIN = """
import json, os
def pytest_runtest_logreport(report):
    if report.failed or (report.passed and report.when == "call"):
        with open(os.environ["OUTCOMES"], "a") as file:
            print(json.dumps([report.nodeid, report.outcome]), file=file)
"""


def outcomes_with(patch: str, project: str, arguments: list[str]) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(project, Path(scratch, "project"), symlinks=True)
        subprocess.run(["git", "apply", "-"], input=patch.encode(), cwd=copy, check=True)
        Path(scratch, "note_outcomes.py").write_text(PLUGIN)
        log = Path(scratch, "outcomes")
        log.touch()

        # `src` is on the path as an editable install would put it there.
        path = os.pathsep.join([scratch, str(copy / "src")])
        env = {**os.environ, "OUTCOMES": str(log), "PYTHONPATH": path}
        command = [sys.executable, "-B", "-m", "pytest", "-p", "note_outcomes", *arguments]
        subprocess.run(command, cwd=copy, env=env, capture_output=True, timeout=600)

        outcomes: dict[str, str] = {}
        for test, outcome in map(json.loads, log.read_text().splitlines()):
            if outcomes.get(test) != "failed":
                outcomes[test] = outcome
        return outcomes


def main() -> None:
    project, export, *arguments = sys.argv[1:]
    rows = [json.loads(line) for line in Path(export).read_bytes().splitlines()]
    wrong = 0
    for row in rows:
        outcomes = outcomes_with(row["patch"], project, arguments)
        differing = [test for test in row["FAIL_TO_PASS"] if outcomes.get(test) != "failed"]
        differing += [test for test in row["PASS_TO_PASS"] if outcomes.get(test) != "passed"]
        if differing or not row["FAIL_TO_PASS"]:
            wrong += 1
            print(row["instance_id"], "is wrong about", differing)
    print(len(rows) - wrong, "rows hold")
    sys.exit(1 if wrong else 0)


main()
