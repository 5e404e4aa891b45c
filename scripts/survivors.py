#!/usr/bin/env python3
"""Counts the surviving mutants that stronger tests kill.

Usage: survivors.py BUILT_FOLDER HumanEvalPlus-OriginFmt.jsonl.gz

A mutant counts only if its own reference passes those tests. They need numpy in the Python that
runs this.
"""

from __future__ import annotations

import sys
import tempfile
from enum import Enum
from pathlib import Path

from benchmarks.common import (
    SANDBOX_OPTIONS,
    Row,
    read_rows,
    release_binary,
    run_command,
    surviving_mutants,
    write_rows,
)


class Fate(Enum):
    KILLED = "killed"
    SURVIVES = "still survive"
    REFERENCE_FAILS = "have a reference that fails too"


def score_both_programs(survivors: list[Row], stronger_tests: Path) -> list[Row]:
    """Returns two results for each survivor: its reference's, and then its own."""
    programs = []
    for survivor in survivors:
        programs.append({"task_id": survivor["task_id"], "solution": survivor["clean_prompt"]})
        programs.append({"task_id": survivor["task_id"], "solution": survivor["buggy_prompt"]})

    with tempfile.TemporaryDirectory() as scratch:
        samples = Path(scratch, "samples.jsonl")
        out = Path(scratch, "scores")
        write_rows(samples, programs)
        options = ["--dataset", str(stronger_tests), "-k", "1", "--out", str(out)]
        run_command([release_binary(), "score", samples, *options, *SANDBOX_OPTIONS])
        return read_rows(out / "results.jsonl")


def fate_of(reference: Row, mutant: Row) -> Fate:
    if not reference["passed"]:
        return Fate.REFERENCE_FAILS
    if mutant["passed"]:
        return Fate.SURVIVES
    return Fate.KILLED


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    survivors = surviving_mutants(Path(sys.argv[1]))
    results = score_both_programs(survivors, Path(sys.argv[2]).resolve())

    tasks_by_fate: dict[Fate, list[str]] = {fate: [] for fate in Fate}
    for reference, mutant in zip(results[::2], results[1::2]):
        tasks_by_fate[fate_of(reference, mutant)].append(reference["task_id"])

    for fate, tasks in tasks_by_fate.items():
        print(f"{len(tasks)} of {len(survivors)} {fate.value}: {' '.join(tasks)}")


if __name__ == "__main__":
    main()
