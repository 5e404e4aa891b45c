"""Gives pytest our options, and takes out the plugins that would get in the way."""

from __future__ import annotations

import argparse
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# These act without being asked: they measure coverage, or shuffle, repeat or time the tests.
BLOCKED_PLUGINS = ("pytest_cov", "randomly", "rerunfailures", "timeout")
# Neither they nor pytest-xdist need be installed, so what a project may use of them is stood in for.
THEIR_MARKERS = ("flaky", "no_cover", "timeout", "xdist_group")
THEIR_SETTINGS = ("reruns", "reruns_delay", "session_timeout", "timeout", "timeout_func_only", "timeout_method")

DROPPED_FLAGS = (
    "--cov-append --cov-branch --cov-reset --no-cov --no-cov-on-fail --forked --random-order "
    "--randomly-dont-reorganize --randomly-dont-reset-seed --reverse --pdb --trace --fail-on-flaky"
)
DROPPED_WITH_VALUE = (
    "--cov --cov-config --cov-context --cov-fail-under --cov-precision --cov-report -n --numprocesses --dist "
    "--maxprocesses --max-worker-restart --randomly-seed --random-order-bucket --random-order-seed --reruns "
    "--reruns-delay --only-rerun --rerun-except --count --timeout --timeout-method --session-timeout "
    "--junitxml --junit-xml"
)


def with_ours(arguments: list[str]) -> list[str]:
    ours = [f"--rootdir={os.getcwd()}", f"--confcutdir={os.getcwd()}", "--assert=plain", "-qq", "--color=no"]
    # With `-x`, the first module that cannot be collected would end the run.
    ours.append("--maxfail=0")
    ours += ["-o", f"cache_dir={os.environ['TMPDIR']}/pytest-cache", "-o", "required_plugins="]
    ours += ["-o", f"log_file={os.devnull}"]
    for plugin in BLOCKED_PLUGINS:
        ours += ["-p", f"no:{plugin}"]
    return ours + arguments


def pytest_addoption(parser: Any) -> None:
    for name in THEIR_SETTINGS:
        parser.addini(name, "ignored")


def pytest_load_initial_conftests(args: list[str]) -> None:
    """pytest calls this once `args` has the project's `addopts` too."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for name in DROPPED_FLAGS.split():
        parser.add_argument(name, action="store_true")
    for name in DROPPED_WITH_VALUE.split():
        parser.add_argument(name, nargs="?")
    _, args[:] = parser.parse_known_args(args)


def pytest_cmdline_main(config: Any) -> None:
    # pytest-benchmark then calls each function once, and not for a second.
    if hasattr(config.option, "benchmark_disable"):
        config.option.benchmark_disable = True


def pytest_configure(config: Any) -> None:
    for marker in THEIR_MARKERS:
        config.addinivalue_line("markers", f"{marker}: ignored")
    config.pluginmanager.register(their_fixtures())


def their_fixtures() -> object:
    """What those plugins give when they are idle. pytest is imported only after this module."""
    fixtures = type(sys)("bugsmith_fixtures")
    for name, value in {"cov": None, "no_cover": None, "worker_id": "master", "testrun_uid": "0"}.items():
        setattr(fixtures, name, fixture_of(name, value))
    return fixtures


def fixture_of(name: str, value: object) -> object:
    return sys.modules["pytest"].fixture(name=name, scope="session")(lambda: value)
