"""The client on every kind of data set, and on every form of a sample."""

import json

import pytest
from support import RIGHT, ROOT

import bugsmith
from bugsmith._result import parse_result

PROBLEMS = ROOT / "examples/tutorial/problems.jsonl"
BUILDS = {
    "mutants": {"kind": "humaneval", "input": PROBLEMS},
    "mutants-plus": {"kind": "humaneval", "input": PROBLEMS, "recipe": "plus"},
    "pairs": {"kind": "fixeval", "sample": True},
    "pairs-plus": {"kind": "fixeval", "sample": True, "recipe": "plus"},
    "project": {"kind": "repo"},
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", BUILDS)
def test_every_kind_of_set_is_loaded_and_scored(kind, project, tmp_path):
    bugsmith.build(path=project if kind == "project" else None, out=tmp_path / "set", **BUILDS[kind])
    rows = list(bugsmith.load(tmp_path / "set"))[:4]
    assert rows

    with bugsmith.Scorer(tmp_path / "set") as scorer:
        for row in rows:
            sample = {"instance_id": row["instance_id"], "completion": row["suffix"]}
            clean, buggy = scorer.score([{**sample, "mode": "clean"}, {**sample, "mode": "buggy"}])

            assert (clean.passed, buggy.passed) == (True, False)
            # A project's evidence names the likeliest killer, which need not be the first in the suite.
            assert row["failing_test"].get("test") in (buggy.failing_test.tests or [buggy.failing_test.test])
            assert bool(buggy.failing_test.tests) == (kind == "project")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", ["mutants", "pairs", "project"])
def test_every_kind_of_repair_set_is_loaded_and_scored(kind, project, tmp_path):
    options = {} if kind == "pairs" else {"bugs_per_program": [1, 2]}
    path = project if kind == "project" else None
    manifest = bugsmith.build(path=path, out=tmp_path / "set", task="repair", **options, **BUILDS[kind])
    row = max(bugsmith.load(tmp_path / "set"), key=lambda row: len(row["bugs"]))
    samples = [{"instance_id": row["instance_id"], "solution": row[name]} for name in ("clean_prompt", "buggy_prompt")]

    with bugsmith.Scorer(tmp_path / "set") as scorer:
        mended, unchanged = scorer.score(samples)

    assert manifest["task"] == "repair"
    assert (mended.passed, mended.edit_precision, mended.bug_recall) == (True, 1, 1)
    assert (unchanged.passed, unchanged.edit_precision, unchanged.bug_recall) == (False, 0, 0)
    assert mended.bugs_mended == (True,) * len(row["bugs"])


def test_a_chat_reply_may_be_text_or_messages(scorer):
    reply = f"Here it is:\n```python{RIGHT['completion']}\n```"
    messages = [{"role": "assistant", "content": reply}]

    results = scorer.score([{**RIGHT, "completion": reply}, {**RIGHT, "completion": messages}])

    assert [result.passed for result in results] == [True, True]


def test_an_unanswered_sample_is_marked(scorer):
    results = scorer.score([{**RIGHT, "completion": "", "finish_reason": "content_filter"}, RIGHT])

    assert [result.unanswered for result in results] == [True, False]


def test_an_unscorable_problem_gives_no_reward(write_problem):
    problem = write_problem(canonical_solution="    return 0", test="def check(f): assert f(1) == 1")

    with bugsmith.Scorer(problem) as scorer, pytest.raises(bugsmith.SampleError, match="T/0 is unscorable"):
        scorer.score([{"task_id": "T/0", "completion": "    return 2"}])


def test_fields_of_a_later_release_are_passed_over():
    row = json.loads('{"passed": false, "verdict": "fail", "later": 1, "failing_test": {"test": "t", "later": 2}}')

    assert parse_result(row).failing_test == bugsmith.FailingTest(test="t")
