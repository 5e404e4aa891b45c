"""The client on every kind of data set, and on every form of a sample."""

import json

import pytest
from support import RIGHT, ROOT

import bugsmith
from bugsmith._result import parse_result

PROBLEMS = ROOT / "examples/tutorial/problems.jsonl"
BUILDS = {
    "mutants": lambda out: bugsmith.build("humaneval", input=PROBLEMS, out=out),
    "mutants-plus": lambda out: bugsmith.build("humaneval", input=PROBLEMS, recipe="plus", out=out),
    "pairs": lambda out: bugsmith.build("fixeval", sample=True, out=out),
    "pairs-plus": lambda out: bugsmith.build("fixeval", sample=True, recipe="plus", out=out),
    "project": lambda out: bugsmith.build("repo", ROOT / "examples/shop", out=out),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", BUILDS)
def test_every_kind_of_set_is_loaded_and_scored(kind, tmp_path):
    BUILDS[kind](tmp_path / "set")
    rows = list(bugsmith.load(tmp_path / "set"))[:4]
    assert rows

    with bugsmith.Scorer(tmp_path / "set") as scorer:
        for row in rows:
            sample = {"instance_id": row["instance_id"], "completion": row["suffix"]}
            clean, buggy = scorer.score([{**sample, "mode": "clean"}, {**sample, "mode": "buggy"}])

            assert (clean.passed, buggy.passed) == (True, False)
            assert buggy.failing_test.test == row["failing_test"].get("test")
            assert bool(buggy.failing_test.tests) == (kind == "project")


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
