#!/usr/bin/env python3
"""Times `score`, cold and confined, beside human-eval and EvalPlus: bench_score.py SAMPLES.jsonl.gz

SAMPLES are HumanEval completions that you trust, since the peers do not confine them. Those that never end are left
out, as they would measure only the time limit. Run it with a Python that has `pip install human-eval evalplus`.
"""

from __future__ import annotations

import gzip
import json
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchlib import JOBS, RUN, Row, measure, median, read_rows, release_binary, run_human_eval, write_rows
from human_eval.data import HUMAN_EVAL, read_problems

MANY = 190_000


def evalplus_passes(pair: tuple[Row, str]) -> bool:
    """EvalPlus's own runner, given one input that runs HumanEval's test, so that all three do the same work."""
    from evalplus.eval import PASS, untrusted_check

    problem, program = pair
    code = f"{program}\n{problem['test']}\ndef run_tests():\n    check({problem['entry_point']})\n    return True\n"
    status, _ = untrusted_check("humaneval", code, [[]], "run_tests", [True], 0, [0.75], fast_check=True)
    return bool(status == PASS)


def run_evalplus(programs: list[tuple[Row, str]]) -> tuple[float, list[bool]]:
    import evalplus.eval  # noqa: F401 (loading it is not part of the time)

    start = time.perf_counter()
    with ProcessPoolExecutor(JOBS) as pool:
        passed = list(pool.map(evalplus_passes, programs))
    return time.perf_counter() - start, passed


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    bugsmith, problems = release_binary(), read_problems()
    with gzip.open(sys.argv[1], "rt") as file:
        rows = [json.loads(line) for line in file]
    for row in rows:
        if isinstance(row["completion"], dict):
            row["completion"] = row["completion"]["choices"][0]["text"]
    with tempfile.TemporaryDirectory() as scratch:
        samples, out = Path(scratch, "samples.jsonl"), Path(scratch, "scores")
        score = [bugsmith, "score", str(samples), "--dataset", HUMAN_EVAL, "-k", "1", "--out", str(out), "--no-cache"]
        write_rows(samples, rows)
        measure([*score, *RUN])
        rows = [
            row
            for row in read_rows(out / "results.jsonl")
            if row["verdict"] not in ("timeout", "memory_limit", "output_limit")
        ]
        write_rows(samples, rows)
        ours = median(measure([*score, *RUN]) for _ in range(9))
        print(f"bugsmith    {len(rows)} samples in {ours.seconds:.2f} s")

        programs = [(problems[row["task_id"]], problems[row["task_id"]]["prompt"] + row["completion"]) for row in rows]
        for name, harness in (("human-eval", run_human_eval), ("EvalPlus", run_evalplus)):
            seconds, passed = harness(programs)
            agree = sum(theirs == row["passed"] for theirs, row in zip(passed, rows))
            print(f"{name:11} {seconds:.2f} s, {seconds / ours.seconds:.1f} times as long; {agree} verdicts agree")

        copies = ((index, rows[index % len(rows)]) for index in range(MANY))
        write_rows(samples, ({**row, "completion": f"{row['completion']}\n# {index}"} for index, row in copies))
        many = measure([*score, *RUN])
        print(f"{MANY:,} distinct samples: {many.seconds:.0f} s, {many.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
