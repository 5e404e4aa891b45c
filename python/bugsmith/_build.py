"""Builds a data set."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bugsmith._command import as_flags, error_of, find_binary, pass_on_warnings
from bugsmith._errors import MachineError
from bugsmith._load import read_manifest


def build(
    kind: str,
    path: str | os.PathLike[str] | None = None,
    *,
    out: str | os.PathLike[str],
    pytest_args: Sequence[str] = (),
    **options: object,
) -> dict[str, Any]:
    """Runs `bugsmith build KIND`, and returns the manifest of the folder `out`.

    The options are the command's: `probe_prefixes=True` is `--probe-prefixes`, and `recipe="wide"` is `--recipe wide`.
    Programs run on the calling interpreter, unless `python` names another. `path` and `pytest_args` are for the kind
    `repo`.
    """
    options["python"] = options.get("python") or sys.executable
    command = [find_binary(), "build", kind, *as_flags({"out": out, **options})]
    if path is not None:
        # A path that starts with a dash would be taken for an option.
        command.append(os.path.abspath(path))
    if pytest_args:
        command += ["--", *pytest_args]
    try:
        run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace")
    except OSError as error:
        raise MachineError(f"cannot start {command[0]}: {error}") from error

    if run.returncode != 0:
        raise error_of(run.returncode, run.stderr)
    pass_on_warnings(run.stderr, stacklevel=2)
    return read_manifest(Path(out))
