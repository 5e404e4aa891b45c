"""Writes down each of a project's functions and lines that run.

It is saved as `sitecustomize.py`, so that it also runs in each Python that a test starts.
"""

from __future__ import annotations

import os
import sys
import threading
from dis import findlinestarts

# A test may replace this with a mock.
from os import write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

# These start on a function's line, and are no part of its body.
NOT_BODIES = ("<module>", "<generic parameters of ", "__annotate__")
# Following lines makes code several times slower. After so many, all of a function's count as run.
MAX_LINES_FOLLOWED = 20_000


class Reach:
    def __init__(self, root: str, log_path: str) -> None:
        self.root = root
        self.log = os.open(log_path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        # Two functions of different files can have equal code, so these are by its id.
        self.called: dict[int, CodeType] = {}
        self.followers: dict[int, Callable[..., Any] | None] = {}
        threading.settrace(self.trace)
        sys.settrace(self.trace)

    def trace(self, frame: FrameType, event: str, argument: object) -> Any:
        code = frame.f_code
        if id(code) not in self.followers:
            self.meet(code)
        return self.followers[id(code)]

    def meet(self, code: CodeType) -> None:
        self.called[id(code)] = code
        if code.co_filename.startswith(self.root) and not code.co_name.startswith(NOT_BODIES):
            self.note("call", code.co_firstlineno, code)
            self.followers[id(code)] = self.follower_of(code)
        else:
            self.followers[id(code)] = None

    def follower_of(self, code: CodeType) -> Callable[..., Any]:
        seen = set()
        followed = 0

        def follow(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal followed
            followed += 1
            if frame.f_lineno not in seen:
                seen.add(frame.f_lineno)
                self.note("line", frame.f_lineno, code)
            if followed < MAX_LINES_FOLLOWED:
                return follow
            self.give_up(code)
            frame.f_trace = None
            return None

        return follow

    def give_up(self, code: CodeType) -> None:
        if self.followers.get(id(code)):
            self.followers[id(code)] = None
            for _, line in findlinestarts(code):
                self.note("line", line, code)

    def note(self, kind: str, line: int | None, code: CodeType) -> None:
        write(self.log, f"{kind} {line or 0} {code.co_filename}\n".encode("utf-8", "replace"))

    def stop(self) -> None:
        # A test may trace by itself, and a recursion that goes too deep ends all tracing.
        was_lost = sys.gettrace() != self.trace
        sys.settrace(None)
        threading.settrace(None)  # type: ignore[arg-type, unused-ignore]
        if was_lost:
            for code in list(self.called.values()):
                self.give_up(code)


REACH = Reach(os.environ["BUGSMITH_PROJECT"], os.path.join(os.path.dirname(__file__), "calls"))
