"""Says which statement of the tests failed, what it expected and what it got."""

from __future__ import annotations

import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType, TracebackType

    Function = Callable[..., object]
    BeforeCall = Callable[[tuple[object, ...]], None]

    # The first line, the last line, the text, the marshalled code of the expected value, and
    # whether it is inside a loop. It is a plain tuple, since it must be marshalled.
    Statement = tuple[int, int, str, bytes, bool]

TESTS = "<tests>"
# The most characters of a value that `judge` keeps. One more tells it that the text goes on.
SHOWN = 1000


class Calls:
    """Counts the calls of the candidate, and remembers the last."""

    count = 0
    arguments: tuple[object, ...] | None = None
    # It holds the value, or nothing if the call has not returned.
    returned: tuple[object, ...] = ()

    def begin(self, arguments: tuple[object, ...]) -> None:
        self.count += 1
        self.arguments = arguments
        self.returned = ()

    def watch(self, function: Function, before: BeforeCall) -> Function:
        """Wraps `function`, so that each call is remembered and is first told to `before`."""

        def candidate(*arguments: object, **keywords: object) -> object:
            self.begin(arguments)
            before(arguments)
            value = function(*arguments, **keywords)
            self.returned = (value,)
            return value

        return candidate

    def watch_function(self, function: Function, before: BeforeCall) -> Function:
        """Like `watch`, for tests that may look at the function's name or attributes."""
        candidate = self.watch(function, before)
        candidate.__name__ = function.__name__
        candidate.__doc__ = function.__doc__
        candidate.__dict__.update(function.__dict__, __wrapped__=function)
        return candidate


def show(value: object) -> str:
    """A `repr` that stays quick on the huge values that mutants produce."""
    if type(value) is int and value.bit_length() > 4 * SHOWN:
        return f"<an integer of {value.bit_length()} bits>"
    if type(value) is list:
        return "[" + ", ".join(map(show, value[: SHOWN // 3 + 1])) + "]"
    if type(value) is str or type(value) is tuple:
        value = value[:SHOWN]
    return repr(value)[: SHOWN + 1]


def explain(trace: TracebackType | None, index: bytes, calls: Calls) -> list[str]:
    """Returns the test that raised an exception, its input, and the expected and actual values."""
    # The outermost frame of the tests is `check`. Deeper ones are its helpers, which say less.
    while trace and trace.tb_frame.f_code.co_filename != TESTS:
        trace = trace.tb_next
    if not trace:
        return []
    trace = named_test_below(trace) or trace
    return describe_test(trace.tb_frame, trace.tb_lineno, index, calls, shows_input=False)


def named_test_below(trace: TracebackType | None) -> TracebackType | None:
    """The frame of a `test_*` function, if `check` does nothing but run such tests."""
    is_below_runner = False
    while trace:
        code = trace.tb_frame.f_code
        is_below_runner |= code.co_name == "_run_named_tests"
        if is_below_runner and code.co_filename == TESTS and code.co_name.startswith(("test", "setUp", "tearDown")):
            return trace
        trace = trace.tb_next
    return None


def explain_call(index: bytes, calls: Calls) -> list[str]:
    """Like `explain`, for the call that is about to start."""
    check = None
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_code.co_filename == TESTS:
            check = frame
        frame = frame.f_back
    if not check:
        return []
    return describe_test(check, check.f_lineno, index, calls, shows_input=True)


def describe_test(frame: FrameType, line: int, index: bytes, calls: Calls, shows_input: bool) -> list[str]:
    # What cannot be found out stays empty.
    test = arguments = expected = actual = ""
    try:
        statements: list[Statement] = marshal.loads(index)
        failing = next(row for row in statements if row[0] <= line <= row[1])
        _, _, test, expected_code, is_in_loop = failing
        # Outside a loop, the statement itself shows the input.
        if (shows_input or is_in_loop) and calls.arguments is not None:
            arguments = ", ".join(map(show, calls.arguments))
        if calls.returned:
            actual = show(calls.returned[0])
        if expected_code:
            names = {**frame.f_globals, **frame.f_locals}
            expected = show(eval(marshal.loads(expected_code), names))
    except Exception:
        pass  # The verdict stands without its explanation.
    return [test, arguments, expected, actual]
