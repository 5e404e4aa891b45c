"""Gives pytest our options, and takes out those of plugins that would get in the way."""

from __future__ import annotations

import argparse
import os

# These act without being asked: they measure coverage, or shuffle the tests.
BLOCKED_PLUGINS = ("pytest_cov", "randomly")

# These measure coverage, fork, shuffle, repeat or time the tests. Their plugins need not be installed.
DROPPED_FLAGS = (
    "--cov-append --cov-branch --cov-reset --no-cov --no-cov-on-fail --forked --random-order "
    "--randomly-dont-reorganize --randomly-dont-reset-seed --reverse --pdb --trace"
)
DROPPED_WITH_VALUE = (
    "--cov --cov-config --cov-context --cov-fail-under --cov-report -n --numprocesses --dist --maxprocesses "
    "--randomly-seed --random-order-bucket --random-order-seed --reruns --reruns-delay --count --timeout"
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


def pytest_load_initial_conftests(args: list[str]) -> None:
    """pytest calls this once `args` has the project's `addopts` too."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for name in DROPPED_FLAGS.split():
        parser.add_argument(name, action="store_true")
    for name in DROPPED_WITH_VALUE.split():
        parser.add_argument(name, nargs="?")
    _, args[:] = parser.parse_known_args(args)
