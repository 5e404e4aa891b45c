"""Says which statement of the tests failed, what it expected and what it got."""

from __future__ import annotations

import marshal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import TracebackType

    # First line, last line, text, the marshalled code of the expected value, and whether it is inside a loop.
    Statement = tuple[int, int, str, bytes, bool]

TESTS = "<tests>"
SHOWN = 1000


class Calls:
    """Remembers the last call of the candidate."""

    arguments: tuple[object, ...] | None = None
    returned: tuple[object, ...] = ()

    def watch(
        self, function: Callable[..., object], before: Callable[[tuple[object, ...]], None]
    ) -> Callable[..., object]:
        if type(function) is not type(show):
            return function

        def candidate(*arguments: object, **keywords: object) -> object:
            before(arguments)
            self.arguments, self.returned = arguments, ()
            value = function(*arguments, **keywords)
            self.returned = (value,)
            return value

        candidate.__name__, candidate.__doc__ = function.__name__, function.__doc__
        candidate.__dict__.update(function.__dict__, __wrapped__=function)
        return candidate


def show(value: object) -> str:
    """A `repr` that stays quick on the huge values that mutants produce."""
    if type(value) is int and value.bit_length() > 4 * SHOWN:
        return f"<an integer of {value.bit_length()} bits>"
    if type(value) is list:
        return "[" + ", ".join(map(show, value[: SHOWN // 3 + 1])) + "]"
    return repr(value[:SHOWN] if type(value) is str or type(value) is tuple else value)[: SHOWN + 1]


def explain(trace: TracebackType | None, index: bytes, calls: Calls) -> list[str]:
    """Returns the failing test, its input, and the expected and actual values. What is unknown is empty."""
    parts = ["", "", "", ""]
    # The outermost frame is `check`; deeper ones are its helpers, which say less.
    while trace and trace.tb_frame.f_code.co_filename != TESTS:
        trace = trace.tb_next
    if not trace:
        return parts
    try:
        statements: list[Statement] = marshal.loads(index)
        _, _, parts[0], expected, looped = next(row for row in statements if row[0] <= trace.tb_lineno <= row[1])
        if looped and calls.arguments is not None:
            parts[1] = ", ".join(map(show, calls.arguments))
        if calls.returned:
            parts[3] = show(calls.returned[0])
        if expected:
            parts[2] = show(eval(marshal.loads(expected), {**trace.tb_frame.f_globals, **trace.tb_frame.f_locals}))
    except Exception:
        pass  # The verdict stands without its explanation.
    return parts
