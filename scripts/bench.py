#!/usr/bin/env python3
"""Runs any or all of the benchmarks, and prints their rows of the table in docs/speed.md.

Run it with a Python that has `pip install human-eval evalplus`. The inputs are in
BUGSMITH_REFERENCE_DATA, and `java` needs BUGSMITH_JAVA. The peers confine nothing, so use only data that you trust.
It exits 1 if a benchmark cannot run, or if a peer's verdicts show ours wrong.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import builds, fixeval, languages, plus, repair, repo, reproduce, review, score, scorer
from benchmarks.common import BenchmarkError, Setting, release_binary
from benchmarks.table import HEADER, Result

BENCHMARKS: dict[str, Callable[[Setting], list[Result]]] = {
    "prefixes": score.completions_of_prefixes,
    "ten-samples": score.ten_samples,
    "samples": score.samples_that_end,
    "many-samples": score.many_samples,
    "humaneval+": plus.starcoder_on_humaneval,
    "gpt4-humaneval+": plus.gpt4_on_humaneval,
    "mbpp+": plus.starcoder_on_mbpp,
    "humaneval-paper": builds.humaneval_paper,
    "humaneval-wide": builds.humaneval_wide,
    "humaneval-plus": builds.humaneval_plus,
    "mbpp-paper": builds.mbpp_paper,
    "fixeval-paper": fixeval.paper,
    "fixeval-wide": builds.fixeval_wide,
    "fixeval-plus": builds.fixeval_plus,
    "repair-builds": repair.combinations,
    "repairs": repair.recorded_repairs,
    **{f"build-{name}": partial(languages.build, name) for name in languages.TITLES},
    **{f"score-{name}": partial(languages.score, name) for name in languages.TITLES},
    "pairing": fixeval.pairing,
    **{project.name: partial(repo.beside_mutmut, project) for project in repo.PROJECTS},
    "review": review.grown_sample,
    "client": scorer.beside_the_command,
    "java": reproduce.gson,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(BENCHMARKS)} [default: all]")
    parser.add_argument("--earlier", metavar="BINARY", type=Path, help="the peer of the builds that have no other")
    parser.add_argument("--runs", metavar="N", type=int, help="time each side so often [default: 3 to 9]")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in BENCHMARKS:
            parser.error(f"there is no benchmark {name}")

    binary = release_binary()
    earlier = str(arguments.earlier.resolve()) if arguments.earlier else None
    has_failed = False
    print(HEADER, flush=True)
    for name in arguments.names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                for result in BENCHMARKS[name](Setting(binary, earlier, Path(scratch), arguments.runs)):
                    print(result.as_row(name), flush=True)
            except (BenchmarkError, ImportError, OSError) as error:
                print(f"{name}: {error}", file=sys.stderr)
                has_failed = True
    sys.exit(int(has_failed))


if __name__ == "__main__":
    main()
