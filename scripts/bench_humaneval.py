#!/usr/bin/env python3
"""Times the cold, confined build of buggy-HumanEval beside human-eval on the same programs.

Run it with a Python that has `pip install human-eval`.
"""

import sys
import tempfile
from pathlib import Path

from benchlib import RUN, built_programs, measure, median, release_binary, run_human_eval
from human_eval.data import read_problems


def main() -> None:
    bugsmith = release_binary()
    measure([bugsmith, "fetch", "humaneval"])
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "set")
        build = [bugsmith, "build", "humaneval", "--out", str(out), *RUN]
        cache = {"BUGSMITH_CACHE_DIR": str(Path(scratch, "cache"))}
        cold = median(measure([*build, "--no-cache"]) for _ in range(7))
        measure(build, cache)
        warm = median(measure(build, cache) for _ in range(7))
        programs = built_programs(out, read_problems())
    peer, passed = run_human_eval([(problem, program) for problem, program, _ in programs])
    agree = sum(theirs == ours for theirs, (_, _, ours) in zip(passed, programs))
    print(f"programs      {len(programs)}, of which human-eval judges {agree} as we do")
    print(f"human-eval    {peer:.2f} s")
    print(f"cold build    {cold.seconds:.2f} s, {peer / cold.seconds:.1f} times as fast, {cold.megabytes:.0f} MB")
    print(f"warm build    {warm.seconds:.3f} s, {warm.seconds / cold.seconds:.2f} of the cold one")
    sys.exit(agree != len(programs))


if __name__ == "__main__":
    main()
