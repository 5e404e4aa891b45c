"""`score` on HumanEval, beside human-eval and EvalPlus's runner."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from .common import (
    HUMANEVAL,
    NEVER_ENDING_VERDICTS,
    SAMPLES,
    SANDBOX_OPTIONS,
    CommandRun,
    Row,
    Setting,
    distinct_copies,
    instances_with_evidence,
    most_megabytes,
    read_compressed_rows,
    read_rows,
    read_samples,
    reference_file,
    run_command,
    seconds_of,
    write_rows,
)
from .peers import JudgedProgram, compare_verdicts, run_evalplus, run_human_eval
from .table import Result

PEERS = {"human-eval": run_human_eval, "EvalPlus's runner": run_evalplus}
SAMPLE_COUNTS = (19_000, 190_000)


class Scoring:
    def __init__(self, setting: Setting, samples: Iterable[Row], dataset: Path) -> None:
        self.setting = setting
        self.out = setting.scratch / "scores"
        file = setting.scratch / "samples.jsonl"
        write_rows(file, samples)
        self.command = [setting.binary, "score", str(file), "--dataset", str(dataset), "-k", "1"]

    def run(self) -> CommandRun:
        return run_command([*self.command, "--out", self.out, "--no-cache", *SANDBOX_OPTIONS])

    def results(self) -> list[Row]:
        self.run()
        return read_rows(self.out / "results.jsonl")

    def beside(self, peer: str, work: str, sources: list[str]) -> Result:
        """The peer gets each sample's whole program, from `sources`. `work` has a place for the endless ones."""
        problems = problems_by_id()
        results = self.results()
        programs = []
        for result, source in zip(results, sources):
            programs.append(JudgedProgram(problems[result["task_id"]], source, result["passed"]))
        endless = sum(result["verdict"] in NEVER_ENDING_VERDICTS for result in results)

        ours, theirs = self.setting.take_turns(self.run, partial(PEERS[peer], programs))
        compare_verdicts(programs, theirs[0])
        return Result(work.format(endless=endless), seconds_of(ours), peer, seconds_of(theirs), most_megabytes(ours))


def problems_by_id() -> dict[str, Row]:
    return {row["task_id"]: row for row in read_compressed_rows(reference_file(HUMANEVAL))}


def completions_of_prefixes(setting: Setting) -> list[Result]:
    """Every second buggy prefix, completed as by a model that overlooks the bug: with the rest of the solution."""
    dataset = setting.scratch / "set"
    build = [setting.binary, "build", "humaneval", "--input", str(reference_file(HUMANEVAL))]
    run_command([*build, "--out", dataset, "--no-cache", *SANDBOX_OPTIONS])

    samples: list[Row] = []
    sources = []
    for instance, evidence in list(instances_with_evidence(dataset))[::2]:
        # The cuts of one mutant would otherwise be one program, which bugsmith runs once.
        completion = f"{evidence['suffix']}\n    # {len(samples)}"
        names = {"instance_id": instance["instance_id"], "task_id": instance["task_id"]}
        samples.append({**names, "mode": "buggy", "completion": completion})
        sources.append(instance["buggy_prompt"] + completion)
    work = f"Scoring {len(samples)} distinct completions of buggy prefixes, {{endless}} of them endless"
    return [Scoring(setting, samples, dataset).beside("human-eval", work, sources)]


def ten_samples(setting: Setting) -> list[Result]:
    samples = read_compressed_rows(reference_file("problems/samples/humaneval_ten_samples.jsonl.gz"))
    sources = [sample["solution"] for sample in samples]
    work = f"Scoring {len(samples):,} real samples, {len(set(sources)):,} of them distinct and {{endless}} endless"
    return [Scoring(setting, samples, reference_file(HUMANEVAL)).beside("human-eval", work, sources)]


def ending_samples(setting: Setting) -> list[Row]:
    results = Scoring(setting, read_samples(reference_file(SAMPLES)), reference_file(HUMANEVAL)).results()
    return [row for row in results if row["verdict"] not in NEVER_ENDING_VERDICTS]


def samples_that_end(setting: Setting) -> list[Result]:
    samples = ending_samples(setting)
    problems = problems_by_id()
    sources = [problems[sample["task_id"]]["prompt"] + sample["completion"] for sample in samples]
    scoring = Scoring(setting, samples, reference_file(HUMANEVAL))
    return [scoring.beside(peer, f"Scoring {len(samples)} real samples that end", sources) for peer in PEERS]


def many_samples(setting: Setting) -> list[Result]:
    """Shows whether memory grows with the samples."""
    samples = ending_samples(setting)
    results = []
    for count in SAMPLE_COUNTS:
        [ours] = setting.take_turns(Scoring(setting, distinct_copies(samples, count), reference_file(HUMANEVAL)).run)
        results.append(Result(f"Scoring {count:,} distinct samples", seconds_of(ours), megabytes=most_megabytes(ours)))
    return results
