"""The repair task: its builds beside an earlier `wide`, and its measures beside plain pass@k."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from .builds import build, from_problems
from .common import HUMANEVAL, BenchmarkError, Setting, most_megabytes, read_compressed_rows, reference_file, seconds_of
from .score import Scoring
from .table import Result

HUMANEVALPACK = "problems/humanevalpack/python.jsonl.gz"
REPAIRS = "repair/humanevalfix_repairs.jsonl.gz"


def combinations(setting: Setting) -> list[Result]:
    if not setting.earlier:
        raise BenchmarkError("name the peer with --earlier")
    recipes = ["paper", "wide"]
    sides = [partial(build, setting.earlier, from_problems(HUMANEVAL, "wide"), setting.scratch / "earlier")]
    for recipe in recipes:
        arguments = [*from_problems(HUMANEVAL, recipe), "--task", "repair", "--bugs-per-program", "1,2,3"]
        sides.append(partial(build, setting.binary, arguments, setting.scratch / recipe))

    theirs, *ours = setting.take_turns(*sides)
    peer = f"`wide` at {Path(setting.earlier).name}"
    results = []
    for recipe, runs in zip(recipes, ours):
        work = f"HumanEval to repair, `{recipe}` with 1, 2 and 3 bugs"
        results.append(Result(work, seconds_of(runs), peer, seconds_of(theirs), most_megabytes(runs)))
    return results


def recorded_repairs(setting: Setting) -> list[Result]:
    dataset = setting.scratch / "set"
    build(setting.binary, [*from_problems(HUMANEVALPACK, "paper"), "--task", "repair", "--bugs", "given"], dataset)
    samples = read_compressed_rows(reference_file(REPAIRS))
    graded = Scoring(setting, samples, dataset)
    plain = Scoring(setting, samples, reference_file(HUMANEVALPACK))
    if [row["passed"] for row in graded.results()] != [row["passed"] for row in plain.results()]:
        raise BenchmarkError("the repairs have other verdicts as plain samples")

    ours, theirs = setting.take_turns(graded.run, plain.run)
    work = f"Scoring {len(samples)} real repairs with precision and recall"
    return [Result(work, seconds_of(ours), "pass@k alone", seconds_of(theirs), most_megabytes(ours))]
