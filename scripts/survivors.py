#!/usr/bin/env python3
"""Counts the surviving mutants that stronger tests kill: survivors.py BUILT_FOLDER HumanEvalPlus-OriginFmt.jsonl.gz

A mutant counts only if its own reference passes those tests. They need numpy in the Python that runs this.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from benchlib import RUN, measure, read_rows, release_binary, write_rows


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    folder, stronger = (Path(path).resolve() for path in sys.argv[1:])
    survivors = [row for row in read_rows(folder / "dropped.jsonl") if row["reason"] == "survived"]
    with tempfile.TemporaryDirectory() as scratch:
        samples, out = Path(scratch, "samples.jsonl"), Path(scratch, "scores")
        sides = ("clean_prompt", "buggy_prompt")
        write_rows(samples, ({"task_id": row["task_id"], "solution": row[side]} for row in survivors for side in sides))
        measure([release_binary(), "score", samples, "--dataset", stronger, "-k", "1", "--out", out, *RUN])
        results = read_rows(out / "results.jsonl")
    fates: dict[str, list[str]] = {"killed": [], "still survive": [], "have a reference that fails too": []}
    for clean, buggy in zip(results[::2], results[1::2]):
        fates[list(fates)[int(buggy["passed"]) if clean["passed"] else 2]].append(clean["task_id"])
    for fate, tasks in fates.items():
        print(f"{len(tasks)} of {len(survivors)} {fate}: {' '.join(tasks)}")


if __name__ == "__main__":
    main()
