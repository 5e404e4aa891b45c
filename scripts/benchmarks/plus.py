"""`score` on HumanEval+ and MBPP+, beside EvalPlus's own command. Neither has anything cached."""

from __future__ import annotations

import gzip
import json
import shutil
import sys

from .common import (
    JOBS,
    SANDBOX_OPTIONS,
    CommandRun,
    Setting,
    most_megabytes,
    note,
    read_compressed_rows,
    read_rows,
    reference_file,
    run_command,
    seconds_of,
    write_rows,
)
from .table import Result

SET_NAMES = {"humaneval": "HumanEval+", "mbpp": "MBPP+"}
PROBLEMS = {"humaneval": "HumanEvalPlus.jsonl.gz", "mbpp": "MbppPlus.jsonl.gz"}
# EvalPlus takes its problems from the file that this variable names, and downloads nothing.
PROBLEMS_VARIABLE = {"humaneval": "HUMANEVAL_OVERRIDE_PATH", "mbpp": "MBPP_OVERRIDE_PATH"}


class Bench:
    """The files of one comparison. Both tools keep their caches in its folder."""

    def __init__(self, setting: Setting, dataset: str, solutions: dict[str, str]) -> None:
        folder = setting.scratch
        self.setting = setting
        self.dataset = dataset
        self.problems = folder / "problems.jsonl"
        self.samples = folder / "samples.jsonl"
        self.cache = folder / "cache"
        self.our_results = folder / "scores" / "results.jsonl"
        self.peer_results = folder / "samples_eval_results.json"

        rows = read_compressed_rows(reference_file(f"problems/evalplus/{PROBLEMS[dataset]}"))
        write_rows(self.problems, rows)
        write_rows(self.samples, [{"task_id": row["task_id"], "solution": solutions[row["task_id"]]} for row in rows])

    def measure(self, model: str) -> list[Result]:
        ours, theirs = self.setting.take_turns(self.run_ours, self.run_peer)
        self.note_disagreements()
        work = f"Scoring {model}'s samples on {SET_NAMES[self.dataset]}"
        return [Result(work, seconds_of(ours), "EvalPlus", seconds_of(theirs), most_megabytes(ours))]

    def run_ours(self) -> CommandRun:
        shutil.rmtree(self.cache, ignore_errors=True)
        command = [self.setting.binary, "score", str(self.samples), "--dataset", str(self.problems)]
        command += ["-k", "1", "--out", str(self.our_results.parent), *SANDBOX_OPTIONS]
        return run_command(command, {"BUGSMITH_CACHE_DIR": str(self.cache / "bugsmith")})

    def run_peer(self) -> CommandRun:
        self.peer_results.unlink(missing_ok=True)
        shutil.rmtree(self.cache, ignore_errors=True)
        (self.cache / "evalplus").mkdir(parents=True)
        command = [sys.executable, "-m", "evalplus.evaluate", "--dataset", self.dataset]
        command += ["--samples", str(self.samples), "--parallel", str(JOBS)]
        env = {
            "XDG_CACHE_HOME": str(self.cache),
            PROBLEMS_VARIABLE[self.dataset]: str(self.problems),
            "TQDM_DISABLE": "1",
        }
        return run_command(command, env)

    def note_disagreements(self) -> None:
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
            note(f"{result['task_id']}: {here} here; {there} there")
        note(f"base and plus verdicts agree on {agreements} of {len(ours)} samples")


def starcoder_solutions(dataset: str) -> dict[str, str]:
    results = reference_file(f"problems/samples/starcoder2-15b-instruct.{dataset}.eval_results.json.gz")
    with gzip.open(results, "rt") as file:
        return {task_id: samples[0]["solution"] for task_id, samples in json.load(file)["eval"].items()}


def starcoder_on_humaneval(setting: Setting) -> list[Result]:
    return Bench(setting, "humaneval", starcoder_solutions("humaneval")).measure("StarCoder2")


def starcoder_on_mbpp(setting: Setting) -> list[Result]:
    return Bench(setting, "mbpp", starcoder_solutions("mbpp")).measure("StarCoder2")


def gpt4_on_humaneval(setting: Setting) -> list[Result]:
    rows = read_compressed_rows(reference_file("problems/samples/gpt-4.results.jsonl.gz"))
    return Bench(setting, "humaneval", {row["task_id"]: row["solution"] for row in rows}).measure("GPT-4")
