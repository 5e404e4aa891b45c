"""Loads a function's tests, and sees to it that their bodies run.

Calling a coroutine function or a generator function runs none of it, and so could fail no program.
"""

from __future__ import annotations

import builtins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

# `named_tests.rs` in `problems` copies this function into tests. Data sets hold that copy.
RUNNER = "_run_named_tests"

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


def load_tests(tests: CodeType, names: dict[str, Any]) -> Any:
    """Returns the tests' `check`. If `names` had a `check` before, it keeps that one."""
    before = {"check": names["check"]} if "check" in names else {}
    exec(tests, names)
    check = names["check"] if "check" in names else eval("check", names)
    names.update(before)
    if RUNNER in names:
        names[RUNNER] = with_finished_tests(names[RUNNER])
    return check


def call_check(check: Callable[[Any], Any], candidate: object) -> object:
    """Returns what `check` comes to, unless that says that the candidate is wrong."""
    returned = check(candidate)
    if returned is None:
        return None
    if type(returned).__name__ in ("generator", "async_generator"):
        # Nothing says how to judge what it would yield.
        raise TypeError("check() returned before running its body")
    result = finish(returned)
    if is_false(result):
        raise AssertionError("check() returned False")
    return result


def is_false(value: Any) -> bool:
    # numpy has a `bool` of its own.
    return type(value).__name__ in ("bool", "bool_") and not value


def finish(returned: Any) -> object:
    """Runs the body of a test that has returned a coroutine or a generator."""
    kind = type(returned).__name__
    if kind == "coroutine":
        return __import__("asyncio").run(returned)
    if kind == "async_generator":
        return __import__("asyncio").run(finish_async_generator(returned))
    if kind != "generator":
        return returned
    for case in returned:
        run_case(case)
    return None


async def finish_async_generator(cases: Any) -> None:
    async for case in cases:
        run_case(case)


def run_case(case: Any) -> None:
    """A test may yield a function with its arguments, as nose had it, or the outcome of a comparison."""
    if callable(case):
        case = (case,)
    if type(case) in (tuple, list) and case and callable(case[0]):
        case = finish(case[0](*case[1:]))
    if is_false(case):
        raise AssertionError("a test yielded False")


def with_finished_tests(runner: Callable[[Any, list[Any]], None]) -> Callable[[Any, list[Any]], None]:
    def run_finished_tests(candidate: Any, tests: list[Any]) -> None:
        for test in tests:
            if isinstance(test, type):
                finish_methods(test)
        runner(candidate, [test if isinstance(test, type) else finished(test) for test in tests])

    return run_finished_tests


def finish_methods(owner: type) -> None:
    import unittest

    is_case = issubclass(owner, unittest.TestCase)
    if not is_case and not owner.__name__.startswith("Test"):
        return
    # This kind of class awaits its coroutines itself.
    awaits = any(base.__name__ == "IsolatedAsyncioTestCase" for base in owner.__mro__)
    for name in dir(owner):
        if name.startswith("test"):
            method = next(vars(base)[name] for base in owner.__mro__ if name in vars(base))
            if type(method) in (staticmethod, classmethod):
                setattr(owner, name, type(method)(finished(method.__func__)))
            elif type(method) is type(finished) and not (awaits and is_coroutine_function(method)):
                setattr(owner, name, finished(method))


def is_coroutine_function(function: Any) -> bool:
    return bool(__import__("inspect").iscoroutinefunction(function))


def finished(test: Any) -> Any:
    import functools

    @functools.wraps(test)
    def finished_test(*arguments: object, **keywords: object) -> None:
        finish(test(*arguments, **keywords))

    return finished_test
