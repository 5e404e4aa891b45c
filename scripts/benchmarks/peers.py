"""The harnesses that run the same programs as bugsmith. They confine nothing."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .common import JOBS, BenchmarkError, Row, instances_with_evidence, note, surviving_mutants

# This is the default of human-eval's own evaluator.
HUMAN_EVAL_LIMIT_SECONDS = 3.0
# EvalPlus scales its time limit from the time that it is told the reference took.
EVALPLUS_REFERENCE_SECONDS = 0.75


@dataclass
class JudgedProgram:
    """A whole program for a problem in HumanEval's form, with bugsmith's verdict on it."""

    problem: Row
    source: str
    passed: bool


@dataclass
class PeerRun:
    """Another harness's run of some programs."""

    seconds: float
    # Whether each program passed, in the programs' order.
    passed: list[bool]


def built_programs(folder: Path, problems: Mapping[str, Row]) -> list[JudgedProgram]:
    """Each program that a build ran for one of `problems`: references, then mutants."""
    programs = []
    for problem in problems.values():
        reference = problem["prompt"] + problem["canonical_solution"]
        programs.append(JudgedProgram(problem, reference, passed=True))

    # All the cuts of a mutant share its key, and are one program.
    killed = {}
    for instance, evidence in instances_with_evidence(folder):
        mutant = instance["buggy_prompt"] + evidence["suffix"]
        killed[evidence["key"]] = JudgedProgram(problems[instance["task_id"]], mutant, passed=False)
    programs.extend(killed.values())

    for survivor in surviving_mutants(folder):
        if survivor["task_id"] in problems:
            problem = problems[survivor["task_id"]]
            programs.append(JudgedProgram(problem, survivor["buggy_prompt"], passed=True))
    return programs


def compare_verdicts(programs: Sequence[JudgedProgram], peer: PeerRun) -> None:
    """A program may be too slow for the peer alone, but none may pass there and fail here."""
    differing = [program for program, passed in zip(programs, peer.passed) if program.passed != passed]
    note(f"the peer agrees on {len(programs) - len(differing)} of {len(programs)} programs")
    for program in differing:
        if not program.passed:
            raise BenchmarkError(f"a program for {program.problem['task_id']} passes there and fails here")


def run_human_eval(programs: Sequence[JudgedProgram]) -> PeerRun:
    """Times PyPI's `human-eval` on whole programs, in a thread pool as its own evaluator does."""
    import human_eval.execution  # noqa: F401 (loading it is not part of the time)

    start = time.perf_counter()
    with ThreadPoolExecutor(JOBS) as pool:
        passed = list(pool.map(passes_human_eval, programs))
    return PeerRun(time.perf_counter() - start, passed)


def passes_human_eval(program: JudgedProgram) -> bool:
    from human_eval.execution import check_correctness

    # The harness puts the prompt before the source, which is already whole.
    problem = {**program.problem, "prompt": ""}
    return bool(check_correctness(problem, program.source, HUMAN_EVAL_LIMIT_SECONDS)["passed"])


def passes_evalplus(program: JudgedProgram) -> bool:
    """Gives EvalPlus's runner one input that runs HumanEval's test, so all three work alike."""
    from evalplus.eval import PASS, untrusted_check

    problem = program.problem
    run_tests = f"def run_tests():\n    check({problem['entry_point']})\n    return True\n"
    status, _ = untrusted_check(
        dataset="humaneval",
        code=f"{program.source}\n{problem['test']}\n{run_tests}",
        inputs=[[]],
        entry_point="run_tests",
        expected=[True],
        atol=0,
        ref_time=[EVALPLUS_REFERENCE_SECONDS],
        fast_check=True,
    )
    return bool(status == PASS)


def run_evalplus(programs: Sequence[JudgedProgram]) -> PeerRun:
    import evalplus.eval  # noqa: F401 (loading it is not part of the time)

    start = time.perf_counter()
    with ProcessPoolExecutor(JOBS) as pool:
        passed = list(pool.map(passes_evalplus, programs))
    return PeerRun(time.perf_counter() - start, passed)
