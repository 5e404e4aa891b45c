#!/usr/bin/env python3
"""Times `score` on HumanEval+ or MBPP+ beside EvalPlus's own command, cold and warm.

Usage: bench_plus.py humaneval|mbpp PROBLEMS.jsonl.gz EVAL_RESULTS.json.gz

PROBLEMS is EvalPlus's file of inputs, and EVAL_RESULTS is one of its result files, whose samples
you trust, since EvalPlus does not confine them. Run it with a Python that has
`pip install evalplus`.

A cold run starts with nothing cached. In a warm one, each tool has the expected values of an earlier
run, and every sample is new to it.
"""

from __future__ import annotations

import gzip
import json
import shutil
import sys
import tempfile
from pathlib import Path

from benchlib import (
    JOBS,
    SANDBOX_OPTIONS,
    CommandRun,
    Row,
    Series,
    read_compressed_rows,
    read_rows,
    release_binary,
    run_command,
    write_rows,
)

ROUNDS = 3
# EvalPlus takes its problems from the file that this variable names, and downloads nothing.
PROBLEMS_VARIABLE = {"humaneval": "HUMANEVAL_OVERRIDE_PATH", "mbpp": "MBPP_OVERRIDE_PATH"}


class Bench:
    """The files of one comparison. Both tools keep their caches in its folder."""

    def __init__(self, dataset: str, problems: Path, results: Path, folder: Path) -> None:
        self.dataset = dataset
        self.bugsmith = release_binary()
        self.problems = folder / "problems.jsonl"
        self.samples = folder / "samples.jsonl"
        self.cache = folder / "cache"
        self.our_results = folder / "scores" / "results.jsonl"
        self.peer_results = folder / "samples_eval_results.json"

        rows = read_compressed_rows(problems)
        write_rows(self.problems, rows)
        with gzip.open(results, "rt") as file:
            recorded = json.load(file)["eval"]
        self.solutions = {row["task_id"]: recorded[row["task_id"]][0]["solution"] for row in rows}

    def write_samples(self, comment: str) -> None:
        """Another comment makes each sample a program whose verdict is not cached."""
        samples: list[Row] = []
        for task_id, solution in self.solutions.items():
            samples.append({"task_id": task_id, "solution": f"{solution}\n# {comment}\n"})
        write_rows(self.samples, samples)

    def run_ours(self) -> CommandRun:
        command = [self.bugsmith, "score", str(self.samples), "--dataset", str(self.problems)]
        command += ["-k", "1", "--out", str(self.our_results.parent), *SANDBOX_OPTIONS]
        return run_command(command, {"BUGSMITH_CACHE_DIR": str(self.cache / "bugsmith")})

    def run_peer(self) -> CommandRun:
        self.peer_results.unlink(missing_ok=True)
        (self.cache / "evalplus").mkdir(parents=True, exist_ok=True)
        command = [sys.executable, "-m", "evalplus.evaluate", "--dataset", self.dataset]
        command += ["--samples", str(self.samples), "--parallel", str(JOBS)]
        env = {
            "XDG_CACHE_HOME": str(self.cache),
            PROBLEMS_VARIABLE[self.dataset]: str(self.problems),
            "TQDM_DISABLE": "1",
        }
        return run_command(command, env)

    def print_disagreements(self) -> None:
        theirs = json.loads(self.peer_results.read_text())["eval"]
        ours = read_rows(self.our_results)
        agreements = 0
        for result in ours:
            peer = theirs[result["task_id"]][0]
            base = peer["base_status"] == "pass"
            plus = base and peer["plus_status"] == "pass"
            if result["base_passed"] == base and result["passed"] == plus:
                agreements += 1
                continue
            here = f"{result['verdict']} (base passed: {result['base_passed']})"
            there = f"base {peer['base_status']}, plus {peer['plus_status']}"
            print(f"{result['task_id']}: {here} here; {there} there")
        print(f"base and plus verdicts agree on {agreements} of {len(ours)} samples")


def main() -> None:
    if len(sys.argv) != 4 or sys.argv[1] not in PROBLEMS_VARIABLE:
        sys.exit(__doc__)

    ours: dict[str, Series[CommandRun]] = {"cold": Series([]), "warm": Series([])}
    peer: dict[str, Series[CommandRun]] = {"cold": Series([]), "warm": Series([])}
    again: Series[CommandRun] = Series([])
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), Path(scratch))
        for _ in range(ROUNDS):
            shutil.rmtree(bench.cache, ignore_errors=True)
            for state in ("cold", "warm"):
                bench.write_samples(state)
                ours[state].runs.append(bench.run_ours())
                peer[state].runs.append(bench.run_peer())
            again.runs.append(bench.run_ours())
        bench.print_disagreements()

    for state in ("cold", "warm"):
        ratio = peer[state].seconds / ours[state].seconds
        print(f"{state}  EvalPlus  {peer[state].describe(1)}")
        print(f"{state}  bugsmith  {ours[state].describe(1)}, {ratio:.1f} times as fast")
    print(f"the same samples again, from the cache: {again.describe()}")


if __name__ == "__main__":
    main()
