#!/usr/bin/env python3
"""Times the cold, confined build of buggy-HumanEval beside human-eval on the same programs.

Run it with a Python that has `pip install human-eval`. It exits 1 if the two disagree on a program.
"""

import sys
import tempfile
from pathlib import Path

from benchlib import (
    SANDBOX_OPTIONS,
    built_programs,
    count_agreements,
    most_megabytes,
    release_binary,
    repeat,
    run_command,
    run_human_eval,
)
from human_eval.data import read_problems

BUILD_RUNS = 7


def main() -> None:
    bugsmith = release_binary()
    run_command([bugsmith, "fetch", "humaneval"])

    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "set")
        build = [bugsmith, "build", "humaneval", "--out", str(out), *SANDBOX_OPTIONS]
        cold = repeat(lambda: run_command([*build, "--no-cache"]), BUILD_RUNS)

        own_cache = {"BUGSMITH_CACHE_DIR": str(Path(scratch, "cache"))}
        # This run fills the cache.
        run_command(build, own_cache)
        warm = repeat(lambda: run_command(build, own_cache), BUILD_RUNS)

        programs = built_programs(out, read_problems())

    peer = repeat(lambda: run_human_eval(programs))

    agreements = count_agreements(programs, peer.runs[0])
    print(f"programs      {len(programs)}, of which human-eval judges {agreements} as we do")
    print(f"human-eval    {peer.describe()}")
    print(f"cold build    {cold.describe()}, {peer.seconds / cold.seconds:.1f} times as fast")
    print(f"warm build    {warm.describe(3)}, {warm.seconds / cold.seconds:.2f} of the cold one")
    print(f"memory        {most_megabytes(cold):.0f} MB")
    if agreements != len(programs):
        sys.exit(1)


if __name__ == "__main__":
    main()
