"""Tests a function by its tests' `check`."""

from __future__ import annotations

import builtins

from bugsmith_bodies import call_check, load_tests
from bugsmith_run import look_up, new_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

    from bugsmith_precedent import Precedent
    from bugsmith_run import Run

    # It runs a sample's program. It returns the candidate, and the names among which the tests are to run.
    Load = Callable[[], tuple[Any, dict[str, Any]]]

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


def check_plainly(run: Run, code: CodeType, tests: CodeType, entry_point: str, calls_matter: bool) -> list[str]:
    """Runs a program and then its tests in one module, as human-eval does. Returns the account."""
    # The program is not `__main__`, so a demonstration under a main guard does not run.
    names = new_module("program")
    try:
        exec(code, names)
        check = load_tests(tests, names)
        candidate = look_up(entry_point, names)
        # Anything but a plain function, such as a class, is left as it is.
        if calls_matter and type(candidate) is type(look_up):
            candidate = run.calls.watch_function(candidate, run.before_call)
        call_check(check, candidate)
    except BaseException as error:
        return run.account_of(error)
    return ["pass"]


def check_sample(run: Run, load: Load, tests: CodeType, precedent: Precedent) -> list[str]:
    try:
        candidate, names = load()
        precedent.check_result(call_check(load_tests(tests, names), candidate))
    except BaseException as error:
        return run.account_of(error)
    return ["pass"]
