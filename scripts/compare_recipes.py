#!/usr/bin/env python3
"""Measures what buggy-FixEval's recipe `plus` gains over `wide`.

Usage: compare_recipes.py CODENET_SUBSET.tar.gz TESTS

Run it with a Python that has numpy, which some contestants' programs need.
"""

from __future__ import annotations

import argparse
import csv
import hashlib
import shutil
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.common import SANDBOX_OPTIONS, Row, read_rows, release_binary, run_command, write_rows

# The users are dealt out to so many groups. Each in turn is left out of a build, whose tests are then tried on it.
GROUPS_OF_USERS = 3
# A pair that is dropped for one of these was run, and its rejected program failed.
AFTER_THE_REJECTED_PROGRAM = {
    "splice_syntax_error",
    "splice_passes",
    "misaligned_cut",
    "misaligned_names",
    "prefix_is_solution",
    "one_answer",
    "duplicate",
}


@dataclass
class Bench:
    binary: str
    work: Path
    tests: Path

    def command(self, name: str, codenet: Path, options: list[str | Path]) -> list[str | Path]:
        build = [self.binary, "build", "fixeval", "--codenet", str(codenet)]
        return [*build, "--out", self.work / name, *SANDBOX_OPTIONS, *options]

    def build(self, name: str, codenet: Path, options: list[str | Path]) -> Path:
        run_command(self.command(name, codenet, options))
        return self.work / name

    def with_tests(self, recipe: str) -> list[str | Path]:
        return ["--recipe", recipe, "--tests", self.tests]

    def score(self, samples: list[Row], dataset: Path) -> list[Row]:
        file = self.work / "samples.jsonl"
        out = self.work / "scores"
        write_rows(file, samples)
        options = ["--dataset", str(dataset), "-k", "1", "--out", str(out), *SANDBOX_OPTIONS]
        run_command([self.binary, "score", file, *options])
        return read_rows(out / "results.jsonl")


@dataclass
class Rejected:
    """The ids of the rejected programs that a build ran."""

    caught: set[str]
    passing: set[str]


def rejected_programs(folder: Path, task_ids: set[str] | None = None) -> Rejected:
    programs = Rejected(set(), set())
    for row in read_rows(folder / "evidence.jsonl") + read_rows(folder / "dropped.jsonl"):
        if task_ids is not None and row["task_id"] not in task_ids:
            continue
        if row.get("reason") == "rejected_passes":
            programs.passing.add(row["rejected_id"])
        elif "reason" not in row or row["reason"] in AFTER_THE_REJECTED_PROGRAM:
            programs.caught.add(row["rejected_id"])
    return programs


def task_ids_with_instances(folder: Path) -> set[str]:
    return {row["task_id"] for row in read_rows(folder / "evidence.jsonl")}


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({100 * part / max(whole, 1):.1f}%)"


def report_yield(bench: Bench, codenet: Path) -> None:
    wide = bench.build("wide", codenet, bench.with_tests("wide"))
    plus = bench.build("plus", codenet, bench.with_tests("plus"))
    for folder in (wide, plus):
        print(f"rows of {folder.name}: {len(read_rows(folder / 'evidence.jsonl'))}")

    hidden = rejected_programs(wide).passing
    exposed = hidden & rejected_programs(plus).caught
    print(f"rejected programs that pass wide and not plus: {share(len(exposed), len(hidden))}")


def report_beside_judge_tests(bench: Bench, codenet: Path) -> None:
    """Asks how much of the judge tests' work is done by samples and generated tests."""
    same_cuts: list[str | Path] = ["--align-cuts", "--needed-constraints"]
    with_judge = bench.build("judge", codenet, bench.with_tests("wide") + same_cuts)
    with_samples = bench.build("samples", codenet, ["--recipe", "wide", *same_cuts])
    with_generated = bench.build("generated", codenet, ["--recipe", "plus"])

    task_ids = set()
    for problem in read_rows(with_judge / "problems.jsonl"):
        if problem.get("tests", {}).get("supplied"):
            task_ids.add(problem["task_id"])
    exposed = rejected_programs(with_judge, task_ids).caught
    print(f"on {len(task_ids)} problems, judge tests and samples expose {len(exposed)} programs")
    for name, folder in (("samples", with_samples), ("samples and generated", with_generated)):
        missed = exposed & rejected_programs(folder).passing
        print(f"  missed by {name} tests alone: {len(missed)}")


def group_of(user: str) -> int:
    return hashlib.sha256(user.encode()).digest()[-1] % GROUPS_OF_USERS


def hold_out(root: Path, group: int) -> list[Row]:
    """Takes a group of users out of an unpacked CodeNet, and returns their programs as samples."""
    samples = []
    for table in sorted((root / "metadata").glob("p?????.csv")):
        with table.open(newline="") as file:
            rows = list(csv.DictReader(file))
        with table.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(row for row in rows if group_of(row["user_id"]) != group)

        for row in rows:
            program = root / "data" / table.stem / "Python" / f"{row['submission_id']}.py"
            if group_of(row["user_id"]) == group and row["language"] == "Python":
                sample = {"task_id": table.stem, "solution": program.read_text()}
                samples.append({**sample, "id": program.stem, "status": row["status"]})
                program.unlink()
    return samples


def report_held_out(bench: Bench, codenet: Path, group: int) -> None:
    with tarfile.open(codenet) as archive:
        archive.extractall(bench.work / "unpacked", filter="data")
    root = bench.work / "unpacked" / "Project_CodeNet"
    samples = hold_out(root, group)
    wide = bench.build("held-wide", root, bench.with_tests("wide"))
    plus = bench.build("held-plus", root, bench.with_tests("plus"))
    shutil.rmtree(root)

    print(f"without group {group + 1} of the users:")
    for folder in (wide, plus):
        task_ids = task_ids_with_instances(folder)
        rejected = [row for row in samples if row["status"] != "Accepted" and row["task_id"] in task_ids]
        passing = sum(result["passed"] for result in bench.score(rejected, folder))
        print(f"unseen rejected programs that pass {folder.name}: {share(passing, len(rejected))}")

    in_plus = task_ids_with_instances(plus)
    accepted = [row for row in samples if row["status"] == "Accepted" and row["task_id"] in in_plus]
    refused = []
    for result in bench.score(accepted, plus):
        if result["base_passed"] and not result["passed"]:
            refused.append(f"  {result['task_id']} {result['id']}: {result['failing_test']}")
    count = share(len(refused), len(accepted))
    print(f"unseen accepted programs that only a generated test fails: {count}", *refused, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("codenet", type=Path)
    parser.add_argument("tests", type=Path)
    arguments = parser.parse_args()

    codenet = arguments.codenet.resolve()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(release_binary(), Path(work), arguments.tests.resolve())
        for group in range(GROUPS_OF_USERS):
            report_held_out(bench, codenet, group)
        report_yield(bench, codenet)
        report_beside_judge_tests(bench, codenet)


if __name__ == "__main__":
    main()
