#!/usr/bin/env python3
"""Times the cold `paper` recipe on MBPP beside human-eval on the same programs.

Usage: bench_mbpp.py MBPP.jsonl

Run it with a Python that has `pip install human-eval`. It takes some minutes, most of them the
peer's. It exits 1 if a program passes there and fails here.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from benchlib import (
    SANDBOX_OPTIONS,
    Row,
    built_programs,
    most_megabytes,
    read_rows,
    release_binary,
    repeat,
    run_command,
    run_human_eval,
)


def problems_in_humaneval_form(build: list[str], scratch: str) -> dict[str, Row]:
    """Only an instance carries its problem in that form, and a wide build has most of them."""
    out = Path(scratch, "wide")
    options = ["--recipe", "wide", "--bugs", "flip,keyword", "--max-per-problem", "1"]
    run_command([*build, *options, "--out", str(out)], {"BUGSMITH_CACHE_DIR": scratch})
    return {row["task_id"]: row for row in read_rows(out / "instances.jsonl")}


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    mbpp = str(Path(sys.argv[1]).resolve())
    build = [release_binary(), "build", "humaneval", "--input", mbpp, *SANDBOX_OPTIONS]

    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "paper")
        ours = repeat(lambda: run_command([*build, "--no-cache", "--out", str(out)]))
        problems = problems_in_humaneval_form(build, scratch)
        programs = built_programs(out, problems)

    peer = repeat(lambda: run_human_eval(programs))

    pass_only_there = []
    pass_only_here = []
    for program, passed_there in zip(programs, peer.runs[0].passed):
        if passed_there and not program.passed:
            pass_only_there.append(program.problem["task_id"])
        if program.passed and not passed_there:
            pass_only_here.append(program.problem["task_id"])

    print(f"programs      {len(programs)}, with the references of {len(problems)} problems")
    print(f"human-eval    {peer.describe(1)}")
    print(f"cold build    {ours.describe(1)}, {peer.seconds / ours.seconds:.1f} times as fast")
    print(f"memory        {most_megabytes(ours):.0f} MB")
    print(f"pass there and fail here: {pass_only_there}")
    print(f"pass here and fail there: {pass_only_here}")
    if pass_only_there:
        sys.exit(1)


if __name__ == "__main__":
    main()
