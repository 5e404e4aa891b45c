#!/usr/bin/env python3
"""Times the cold `paper` recipe on MBPP beside human-eval on the same programs: bench_mbpp.py MBPP.jsonl

Run it with a Python that has `pip install human-eval`. It takes some minutes, nearly all of them the peer's.
"""

import sys
import tempfile
from pathlib import Path

from benchlib import RUN, built_programs, measure, read_rows, release_binary, run_human_eval


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build = [release_binary(), "build", "humaneval", "--input", str(Path(sys.argv[1]).resolve()), *RUN]
    with tempfile.TemporaryDirectory() as scratch:
        paper, cover = Path(scratch, "paper"), Path(scratch, "cover")
        ours = measure([*build, "--no-cache", "--out", str(paper)])
        # The peer needs the problems in HumanEval's form, which only instances carry. A wide build has nearly all.
        options = ["--recipe", "wide", "--bugs", "flip,keyword", "--max-per-problem", "1", "--out", str(cover)]
        measure([*build, *options], {"BUGSMITH_CACHE_DIR": scratch})
        problems = {row["task_id"]: row for row in read_rows(cover / "instances.jsonl")}
        programs = built_programs(paper, problems)
    peer, passed = run_human_eval([(problem, program) for problem, program, _ in programs])
    cut_short = [problem["task_id"] for theirs, (problem, _, kept) in zip(passed, programs) if theirs and not kept]
    only_ours = [problem["task_id"] for theirs, (problem, _, kept) in zip(passed, programs) if kept and not theirs]
    print(f"programs      {len(programs)}, with the references of {len(problems)} problems")
    print(f"human-eval    {peer:.1f} s")
    print(f"cold build    {ours.seconds:.1f} s, {peer / ours.seconds:.1f} times as fast, {ours.megabytes:.0f} MB")
    print(f"pass there and fail here: {cut_short}\npass here and fail there: {only_ours}")
    sys.exit(bool(cut_short))


if __name__ == "__main__":
    main()
