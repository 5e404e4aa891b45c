"""One run of a confined child: its steps, and the report of how it ended."""

from __future__ import annotations

import builtins
import sys
from itertools import chain, compress, repeat
from os import _exit, pwrite

from bugsmith_explain import SHOWN, Calls, explain, explain_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any, NoReturn

    # It gives the steps of the present call in parts, between which something else may be done.
    DivideSteps = Callable[["Run"], list[Iterator[object]]]

# The places in the report file, which `report.rs` describes.
CALL_AT = 0
REPORT_AT = 8
RECORDING_AT = 1 << 16

MAX_RECURSION_LIMIT = 2**31 - 1
# A server hides so many of its frames. The evidence of a RecursionError depends on how many are left.
HIDDEN_FRAMES = 3

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


def describe(error: BaseException) -> str:
    try:
        text = str(error)
    except BaseException:
        text = ""
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def steps_to_walk(arguments: tuple[Any, ...]) -> int:
    """The steps that a call gets for the size of its arguments."""
    # A right program may count up to an argument, or pass over one, where its reference takes a
    # shortcut.
    size = 0
    for value in arguments:
        if type(value) is int:
            size = max(size, abs(value))
        elif type(value) in (str, list, tuple):
            size = max(size, len(value))
    return min(10 * size, 1_000_000)


class Run:
    """One child's run: its budget of steps, and the way to report its end."""

    def __init__(self, file: int, nonce: bytes, steps: int, divide_steps: DivideSteps | None = None) -> None:
        self.file = file
        self.nonce = nonce
        # The job's limit for each call. It is zero if steps are not counted.
        self.allowed = steps
        self.divide_steps = divide_steps
        # What the present call was given, and an iterator that yields once for each step left.
        self.granted = steps
        self.budget = repeat(True, steps)
        # The most that an earlier call took.
        self.most = 0
        self.calls = Calls()
        self.statements: bytes | None = None
        # The call at whose start the run ends, to say which one it is. Calls count from 1.
        self.call_to_name = 0
        # Whether the report is to stay as it is.
        self.is_silent = False
        self.renew(())

    def before_call(self, arguments: tuple[object, ...]) -> None:
        if self.calls.count == self.call_to_name and self.statements:
            self.end("fail", "", *explain_call(self.statements, self.calls))
        self.tell_call()
        self.renew(arguments)

    def tell_call(self) -> None:
        """Lets the watch know which call is running."""
        pwrite(self.file, self.calls.count.to_bytes(8, "little"), CALL_AT)

    def renew(self, arguments: tuple[object, ...]) -> None:
        """Gives a call a whole budget, so that an endless one cannot spend that of the others."""
        if self.allowed:
            self.most = self.steps()
            self.granted = max(self.allowed, steps_to_walk(arguments))
            self.budget = repeat(True, self.granted)
            # The step after the last one calls `end`. That ends the process, since a loop could
            # catch an exception and go on. If the stack is too full for it, the next step tries.
            parts = self.divide_steps(self) if self.divide_steps else [self.budget]
            steps = chain(*parts, map(self.end, repeat("timeout")))
            vars(builtins).update(__steps__=steps, __compress__=compress)

    def steps_of_call(self) -> int:
        """What the present call has taken."""
        return self.granted - self.budget.__length_hint__()

    def steps(self) -> int:
        """The most that one call took."""
        return max(self.most, self.steps_of_call())

    def report(self, verdict: str, *details: str) -> None:
        """Writes the report that `ChildReport` in `judge`'s `ruling.rs` reads."""
        if self.is_silent:
            return
        fields = [verdict, str(self.steps())]
        for detail in details:
            fields.append(detail[: SHOWN + 1].replace("\0", "\\x00"))
        # The nonce in front of the report is the proof that the run came this far.
        text = "\0".join(fields).encode("utf-8", "backslashreplace")
        pwrite(self.file, self.nonce + text, REPORT_AT)

    def end(self, verdict: str, *details: str) -> NoReturn:
        """Reports, and ends the process."""
        self.report(verdict, *details)
        _exit(0)

    def account_of(self, error: BaseException, details: Sequence[str] = ()) -> list[str]:
        """The verdict and its details, for an exception that left a function's tests."""
        if isinstance(error, SystemExit):
            return ["early_exit", describe(error)]
        if isinstance(error, MemoryError):
            return ["memory_limit"]

        verdict = "fail" if isinstance(error, AssertionError) else "error"
        message = describe(error)
        if self.statements:
            details = explain(error.__traceback__, self.statements, self.calls)
        return [verdict, message, *details]

    def record(self, content: bytes, offset: int = 0) -> None:
        """Leaves bytes beside the report."""
        pwrite(self.file, content, RECORDING_AT + offset)


def look_up(name: str, names: dict[str, Any]) -> Any:
    # Looking a name up is quick. `eval` handles the rest, and raises the usual NameError.
    return names[name] if name in names else eval(name, names)


def hide_frames(depth: int) -> None:
    """Keeps so many frames out of the limit on recursion, also out of one that a program sets."""
    get_limit = sys.getrecursionlimit
    set_limit = sys.setrecursionlimit

    def getrecursionlimit() -> int:
        return get_limit() - depth

    def setrecursionlimit(limit: int) -> None:
        # A limit that Python refuses must be refused here too.
        has_room = type(limit) is int and 0 < limit < MAX_RECURSION_LIMIT - depth
        set_limit(limit + depth if has_room else limit)

    setrecursionlimit(get_limit())
    vars(sys).update(getrecursionlimit=getrecursionlimit, setrecursionlimit=setrecursionlimit)


def new_module(name: str) -> dict[str, Any]:
    module = type(sys)(name)
    sys.modules[name] = module
    vars(module)["__builtins__"] = builtins
    return vars(module)
