"""`bugsmith.Scorer` beside the `score` command, on real samples that end. No program comes twice."""

from __future__ import annotations

import os
import sys
import time
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from .common import (
    HUMANEVAL,
    JOBS,
    ROOT,
    CommandRun,
    Row,
    Setting,
    distinct_copies,
    most_megabytes,
    peak_megabytes,
    reference_file,
    seconds_of,
)
from .score import Scoring, ending_samples
from .table import Result

SINGLE_CALLS = 101
BATCH_SAMPLES = 10_000
CALL_SAMPLES = 256


def time_calls(scorer: Any, samples: list[Row]) -> CommandRun:
    start = time.perf_counter()
    for first in range(0, len(samples), CALL_SAMPLES):
        scorer.score(samples[first : first + CALL_SAMPLES])
    seconds = time.perf_counter() - start
    [stream] = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    return CommandRun(seconds, peak_megabytes(int(stream)))


def beside_the_command(setting: Setting) -> list[Result]:
    # The client is that of this tree.
    sys.path.insert(0, str(ROOT / "python"))
    import bugsmith

    os.environ["BUGSMITH_BINARY"] = setting.binary
    problems = reference_file(HUMANEVAL)
    ending = ending_samples(setting)
    samples = distinct_copies(ending, sys.maxsize)

    def time_command(count: int) -> CommandRun:
        return Scoring(setting, islice(samples, count), problems).run()

    with bugsmith.Scorer(problems, jobs=JOBS, no_cache=True) as scorer:

        def time_scorer(count: int) -> CommandRun:
            return time_calls(scorer, list(islice(samples, count)))

        time_scorer(len(ending))
        warm = [time_scorer(1) for _ in range(SINGLE_CALLS)]
        cold = [time_command(1) for _ in range(SINGLE_CALLS)]
        ours, theirs = setting.take_turns(partial(time_scorer, BATCH_SAMPLES), partial(time_command, BATCH_SAMPLES))

    work = f"A warm scorer: {BATCH_SAMPLES:,} samples in calls of {CALL_SAMPLES}"
    return [
        Result("A warm scorer: one sample", seconds_of(warm), "`score`", seconds_of(cold)),
        Result(work, seconds_of(ours), "`score`", seconds_of(theirs), most_megabytes(ours)),
    ]
