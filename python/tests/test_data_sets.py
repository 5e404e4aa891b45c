import json
import shutil

import pytest
from support import ROOT

import bugsmith

PROBLEMS = ROOT / "examples/tutorial/problems.jsonl"


def test_build_takes_the_commands_options_and_returns_the_manifest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = {"recipe": "wide", "bugs": ["flip", "constant"], "probe_prefixes": True, "no_cache": False}

    manifest = bugsmith.build("humaneval", input=PROBLEMS, out="-a set", max_per_problem=None, **options)

    assert manifest == json.loads((tmp_path / "-a set/manifest.json").read_text())
    rows = list(bugsmith.load("-a set"))
    assert len(rows) == manifest["funnel"]["instances"]
    assert {row["change"]["family"] for row in rows} == {"flip", "constant"}
    assert all("dead_prefix" in row for row in rows)


def test_build_takes_a_project_and_arguments_for_pytest(project, tmp_path):
    out = tmp_path / "set"
    manifest = bugsmith.build("repo", project, source=["src/shop/prices.py"], pytest_args=["-k", "ship"], out=out)

    assert manifest["project"]["tests"]["used"] == 4
    assert manifest["funnel"]["kept"] > 0


def test_build_refuses_what_the_command_refuses(tmp_path):
    with pytest.raises(bugsmith.InputError, match="unexpected argument '--recipie'"):
        bugsmith.build("humaneval", out=tmp_path / "set", recipie="wide")
    with pytest.raises(bugsmith.InputError, match="nowhere: No such file"):
        bugsmith.build("humaneval", out=tmp_path / "set", input=tmp_path / "nowhere")


@pytest.mark.parametrize("name", ["mutants", "pairs"])
def test_the_rows_of_format_1_load_and_prove_themselves(name):
    folder = ROOT / "tests/stored/v1" / name
    rows = list(bugsmith.load(folder))
    assert len(rows) == json.loads((folder / "manifest.json").read_text())["funnel"]["instances"]

    with bugsmith.Scorer(folder) as scorer:
        clean = scorer.score({**row, "mode": "clean", "completion": row["suffix"]} for row in rows)
        buggy = scorer.score({**row, "mode": "buggy", "completion": row["suffix"]} for row in rows)

    assert {result.verdict for result in clean} == {"pass"}
    assert [result.verdict for result in buggy] == [row["verdict"] for row in rows]


@pytest.fixture
def copy(dataset, tmp_path):
    return shutil.copytree(dataset, tmp_path / "copy")


def test_rows_that_are_left_after_an_edit_keep_their_own_evidence(dataset, copy):
    lines = (copy / "instances.jsonl").read_text().splitlines()
    (copy / "instances.jsonl").write_bytes("\r\n\r\n".join(lines[1::2]).encode("utf-8-sig"))

    assert list(bugsmith.load(copy)) == list(bugsmith.load(dataset))[1::2]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("evidence.jsonl", "", "has no line for 'buggyTutorial/0/e3784acb-59187f435af7'"),
        ("instances.jsonl", '\n{"instance_id": ', "instances.jsonl, line 2: not valid JSON"),
        ("instances.jsonl", "[]", "line 1: expected an object"),
        ("manifest.json", "", "is not a folder that bugsmith has finished"),
        ("manifest.json", "{}", "was not written by bugsmith"),
        ("manifest.json", '{"tool": "bugsmith", "format_version": 99}', "has format version 99"),
        ("manifest.json", '{"tool": "bugsmith", "format_version": 1, "kind": "score"}', "is no data set"),
    ],
)
def test_load_names_what_is_wrong_with_a_folder(copy, name, content, message):
    (copy / name).write_text(content)

    with pytest.raises(bugsmith.InputError, match=message):
        list(bugsmith.load(copy))
