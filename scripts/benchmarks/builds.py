"""Cold builds, beside human-eval on the same programs or beside an earlier bugsmith."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from .common import (
    CODENET,
    HUMANEVAL,
    SANDBOX_OPTIONS,
    CommandRun,
    Row,
    Setting,
    most_megabytes,
    read_compressed_rows,
    read_rows,
    reference_file,
    run_command,
    seconds_of,
)
from .peers import built_programs, compare_verdicts, run_human_eval
from .table import Result


def build(binary: str, arguments: list[str], out: Path) -> CommandRun:
    return run_command([binary, "build", *arguments, "--out", out, "--no-cache", *SANDBOX_OPTIONS])


def from_problems(name: str, recipe: str) -> list[str]:
    return ["humaneval", "--input", str(reference_file(name)), "--recipe", recipe]


def from_codenet(recipe: str) -> list[str]:
    tests = reference_file("fixeval/atcoder_test_cases.tar.gz")
    return ["fixeval", "--codenet", str(reference_file(CODENET)), "--tests", str(tests), "--recipe", recipe]


def beside_human_eval(setting: Setting, work: str, arguments: list[str], problems: list[Row]) -> list[Result]:
    out = setting.scratch / "set"
    run_ours = partial(build, setting.binary, arguments, out)
    run_ours()
    programs = built_programs(out, {problem["task_id"]: problem for problem in problems})

    ours, theirs = setting.take_turns(run_ours, partial(run_human_eval, programs))
    compare_verdicts(programs, theirs[0])
    work += f", {len(programs):,} programs"
    return [Result(work, seconds_of(ours), "human-eval", seconds_of(theirs), most_megabytes(ours))]


def beside_earlier(setting: Setting, work: str, arguments: list[str]) -> list[Result]:
    run_ours = partial(build, setting.binary, arguments, setting.scratch / "set")
    if not setting.earlier:
        [ours] = setting.take_turns(run_ours)
        return [Result(work, seconds_of(ours), megabytes=most_megabytes(ours))]
    ours, theirs = setting.take_turns(run_ours, partial(build, setting.earlier, arguments, setting.scratch / "earlier"))
    return [Result(work, seconds_of(ours), Path(setting.earlier).name, seconds_of(theirs), most_megabytes(ours))]


def humaneval_paper(setting: Setting) -> list[Result]:
    problems = read_compressed_rows(reference_file(HUMANEVAL))
    return beside_human_eval(setting, "buggy-HumanEval, `paper`", from_problems(HUMANEVAL, "paper"), problems)


def mbpp_paper(setting: Setting) -> list[Result]:
    mbpp = "problems/mbpp/mbpp.jsonl.gz"
    # Only an instance has its problem in HumanEval's form, and a wide build has one for most problems.
    wide = setting.scratch / "wide"
    build(setting.binary, [*from_problems(mbpp, "wide"), "--bugs", "flip,keyword", "--max-per-problem", "1"], wide)
    return beside_human_eval(
        setting, "MBPP, `paper`", from_problems(mbpp, "paper"), read_rows(wide / "instances.jsonl")
    )


def humaneval_wide(setting: Setting) -> list[Result]:
    return beside_earlier(setting, "buggy-HumanEval, `wide`", from_problems(HUMANEVAL, "wide"))


def humaneval_plus(setting: Setting) -> list[Result]:
    return beside_earlier(setting, "buggy-HumanEval, `plus`", from_problems(HUMANEVAL, "plus"))


def fixeval_wide(setting: Setting) -> list[Result]:
    return beside_earlier(setting, "buggy-FixEval, `wide`", from_codenet("wide"))


def fixeval_plus(setting: Setting) -> list[Result]:
    return beside_earlier(setting, "buggy-FixEval, `plus`", from_codenet("plus"))
