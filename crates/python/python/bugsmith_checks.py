"""Runs one program inside a confined child, and reports how it ended."""

from __future__ import annotations

import atexit
import builtins
import sys
from itertools import chain, compress, repeat
from os import _exit, pwrite

from bugsmith_explain import SHOWN, Calls, explain, explain_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType, FrameType
    from typing import Any, NoReturn

# The places in the report file, which `report.rs` describes.
CALL_AT = 0
REPORT_AT = 8
RECORDING_AT = 1 << 16

MAX_RECURSION_LIMIT = 2**31 - 1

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

    def __init__(self, report: int, nonce: bytes, steps: int) -> None:
        self.report = report
        self.nonce = nonce
        # The job's limit for each call. It is zero if steps are not counted.
        self.allowed = steps
        # What the present call was given, and an iterator that yields once for each step left.
        self.granted = steps
        self.budget = repeat(True, steps)
        # The most that an earlier call took.
        self.most = 0
        self.calls = Calls()
        self.statements: bytes | None = None
        # The call at whose start the run ends, to say which one it is. Calls count from 1.
        self.call_to_name = 0
        self.renew(())

    def before_call(self, arguments: tuple[object, ...]) -> None:
        if self.calls.count == self.call_to_name and self.statements:
            self.end("fail", "", *explain_call(self.statements, self.calls))
        pwrite(self.report, self.calls.count.to_bytes(8, "little"), CALL_AT)
        self.renew(arguments)

    def renew(self, arguments: tuple[object, ...]) -> None:
        """Gives a call a whole budget, so that an endless one cannot spend that of the others."""
        if self.allowed:
            self.most = self.steps()
            self.granted = max(self.allowed, steps_to_walk(arguments))
            self.budget = repeat(True, self.granted)
            # The step after the last one calls `end`. That ends the process, since a loop could
            # catch an exception and go on. If the stack is too full for it, the next step tries.
            steps = chain(self.budget, map(self.end, repeat("timeout")))
            vars(builtins).update(__steps__=steps, __compress__=compress)

    def steps_of_call(self) -> int:
        """What the present call has taken."""
        return self.granted - self.budget.__length_hint__()

    def steps(self) -> int:
        """The most that one call took."""
        return max(self.most, self.steps_of_call())

    def end(self, verdict: str, *details: str) -> NoReturn:
        """Writes the report that `ChildReport` in `judge`'s `ruling.rs` reads, and ends the process."""
        fields = [verdict, str(self.steps())]
        for detail in details:
            fields.append(detail[: SHOWN + 1].replace("\0", "\\x00"))
        # The nonce in front of the report is the proof that the run came this far.
        text = "\0".join(fields).encode("utf-8", "backslashreplace")
        pwrite(self.report, self.nonce + text, REPORT_AT)
        _exit(0)

    def end_by(self, error: BaseException, details: Sequence[str] = ()) -> NoReturn:
        """Gives the verdict for an exception that left a function's tests."""
        if isinstance(error, SystemExit):
            self.end("early_exit", describe(error))
        if isinstance(error, MemoryError):
            self.end("memory_limit")

        verdict = "fail" if isinstance(error, AssertionError) else "error"
        message = describe(error)
        if self.statements:
            details = explain(error.__traceback__, self.statements, self.calls)
        self.end(verdict, message, *details)

    def function(self, code: CodeType, tests: CodeType, entry_point: str, by_call: bool) -> None:
        """Tests a function. This returns only if it passes. `by_call` says that calls matter."""
        # As in human-eval, the program is not `__main__`, so a demonstration under a main guard
        # does not run.
        names = new_module("program")
        try:
            exec(code, names)
            exec(tests, names)
            candidate = look_up(entry_point, names)
            check = look_up("check", names)
            # Anything but a plain function, such as a class, is left as it is.
            if by_call and type(candidate) is type(look_up):
                candidate = self.calls.watch_function(candidate, self.before_call)
            result = check(candidate)
            if type(result).__name__ in ("generator", "coroutine", "async_generator"):
                raise TypeError("check() returned before running its body")
        except BaseException as error:
            self.end_by(error)

    def stdio(self, code: CodeType) -> None:
        """Runs a contest program. This returns only if it ends without an error."""
        names = new_module("__main__")
        names["__file__"] = sys.argv[0]
        discount_own_frames()
        try:
            try:
                exec(code, names)
            except SystemExit as error:
                if error.code not in (None, 0):
                    raise
            shut_down(names)
        except MemoryError:
            self.end("memory_limit")
        except BaseException as error:
            self.end("error", describe(error))


def look_up(name: str, names: dict[str, Any]) -> Any:
    # Looking a name up is quick. `eval` handles the rest, and raises the usual NameError.
    return names[name] if name in names else eval(name, names)


def discount_own_frames() -> None:
    """Lets the program that the caller runs next recurse exactly as deep as plain Python would."""
    # Before Python 3.12, the call of `exec` counts as a level too.
    depth = 1 if sys.version_info < (3, 12) else 0
    frame: FrameType | None = sys._getframe(1)
    while frame:
        depth += 1
        frame = frame.f_back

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


def shut_down(names: dict[str, Any]) -> None:
    """Does those parts of the interpreter's own exit that can print."""
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    flush()
    # This closes, and so flushes, a file such as `open(1, "w")`.
    names.clear()
    flush()


def flush() -> None:
    for stream in (sys.stdout, sys.__stdout__):
        if stream is not None and hasattr(stream, "flush") and not getattr(stream, "closed", False):
            stream.flush()
