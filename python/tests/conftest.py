"""These tests are of the installed wheel. `scripts/check_wheel.sh` builds it and runs them."""

import json
import os
import shutil

import pytest
from support import ROOT

import bugsmith


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["BUGSMITH_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("BUGSMITH_BINARY", None)


@pytest.fixture(scope="session")
def dataset(tmp_path_factory, own_cache):
    """The tutorial's data set, of five instances."""
    out = tmp_path_factory.mktemp("sets") / "tutorial"
    bugsmith.build("humaneval", input=ROOT / "examples/tutorial/problems.jsonl", out=out)
    return out


@pytest.fixture
def scorer(dataset):
    # No endless sample ends by itself while a test waits.
    with bugsmith.Scorer(dataset, timeout=600, no_cache=True) as scorer:
        yield scorer


@pytest.fixture
def project(tmp_path):
    """A copy of the README's project. In its checkout it would need git, which is not on these tests' path."""
    return shutil.copytree(ROOT / "examples/shop", tmp_path / "shop")


@pytest.fixture
def write_problem(tmp_path):
    """Writes a file with one problem, whose function is `f(n)`, and returns its path."""

    def write(**fields):
        path = tmp_path / "problem.jsonl"
        path.write_text(json.dumps({"task_id": "T/0", "prompt": "def f(n):\n", "entry_point": "f", **fields}))
        return path

    return write
