"""Runs a contest program, and ends it as CPython would."""

from __future__ import annotations

import atexit
import builtins
import gc
import sys
from os import _exit, write

from bugsmith_run import HIDDEN_FRAMES, Run, describe, hide_frames, new_module
from bugsmith_series import Series

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType

# `probes.rs` has it too.
REACHED_MARK = b"\0"
# With these, the interpreter's exit can print in ways that no object's class shows.
UNSEEN_FINALIZERS = frozenset(("ctypes", "weakref"))

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


class ProbeReached(BaseException):
    """It ends a run of a series, whose program catches nothing."""


def run_program(run: Run, code: CodeType, later_inputs: list[bytes]) -> None:
    """If this returns, the caller must let the interpreter exit in its own way."""

    def reach_probe() -> None:
        sys.stdout.flush()
        write(1, REACHED_MARK)
        if series:
            raise ProbeReached
        _exit(0)

    vars(builtins)["__reached__"] = reach_probe
    streams = (sys.stdout, sys.stderr)
    discount_own_frames()
    series = Series(run, code, later_inputs) if later_inputs else None
    while True:
        names = new_module("__main__")
        names["__file__"] = sys.argv[0]
        try:
            try:
                exec(code, names)
            except SystemExit as error:
                if not is_success(error.code):
                    raise
            flush_quietly()
            if "threading" in sys.modules:
                sys.modules["threading"]._shutdown()
            atexit._run_exitfuncs()
        except ProbeReached:
            if series and not has_finalizers(code) and series.go_on():
                continue
            _exit(0)
        except MemoryError:
            run.end("memory_limit")
        except BaseException as error:
            run.end("error", describe(error))

        # The real exit takes longer than most programs, so it is left out where nothing could tell.
        has_own_streams = vars(sys).get("stdout") is not streams[0] or vars(sys).get("stderr") is not streams[1]
        if has_own_streams or has_finalizers(code) or not flush_quietly():
            break
        if not series or not series.go_on():
            run.end("pass")

    run.report("pass")
    # The exit puts back the first built-ins, and a finalizer still has its steps to count.
    for name in ("__steps__", "__compress__", "__reached__"):
        if name in vars(builtins):
            names[name] = vars(builtins)[name]


def is_success(code: object) -> bool:
    """Whether `sys.exit(code)` gives the status 0."""
    return code is None or (isinstance(code, int) and code % 256 == 0 and abs(code) < 2**63)


def flush_quietly() -> bool:
    """Flushes as CPython does after a script's last line. Returns whether that worked."""
    has_worked = True
    for name in ("stderr", "stdout"):
        try:
            getattr(sys, name).flush()
        except Exception:
            has_worked = False
    return has_worked


def has_finalizers(code: CodeType) -> bool:
    """Whether an object is left that acts when it is destroyed, as an open file does."""
    if not UNSEEN_FINALIZERS.isdisjoint(code.co_names):
        return True
    # The server's own objects are frozen, and so are not among these.
    return any(hasattr(kind, "__del__") for kind in set(map(type, gc.get_objects())))


def discount_own_frames() -> None:
    """Lets the program that the caller runs next recurse exactly as deep as plain Python would."""
    # Before Python 3.12, the call of `exec` counts as a level too.
    depth = 1 if sys.version_info < (3, 12) else 0
    frame: FrameType | None = sys._getframe(1)
    while frame:
        depth += 1
        frame = frame.f_back

    hide_frames(depth - HIDDEN_FRAMES)
