"""Notes each of a project's functions and lines that run.

It is also saved as `sitecustomize.py`, so that it runs in each Python that a test starts. Such a
process leaves its notes in a log.
"""

from __future__ import annotations

import os
import sys
import threading
from dis import findlinestarts

# A test may replace these with mocks.
from os import open as open_descriptor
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
        self.log_path = log_path
        self.log: int | None = None
        self.notes: list[str] = []
        # Two functions of different files can have equal code, so these are by its id.
        self.called: dict[int, CodeType] = {}
        self.followers: dict[int, Callable[..., Any] | None] = {}
        self.is_heavy = False
        os.register_at_fork(after_in_child=self.use_log)
        threading.settrace(self.trace)
        sys.settrace(self.trace)

    def use_log(self) -> None:
        self.log = open_descriptor(self.log_path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    def trace(self, frame: FrameType, event: str, argument: object) -> Any:
        code = frame.f_code
        if id(code) not in self.followers:
            self.meet(code)
        return self.followers.get(id(code))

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
            self.is_heavy = True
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
        note = f"{kind} {line or 0} {code.co_filename}\n"
        if self.log is None:
            self.notes.append(note)
        else:
            write(self.log, note.encode("utf-8", "replace"))

    def stop(self) -> None:
        # A test may trace by itself, and a recursion that goes too deep ends all tracing.
        was_lost = sys.gettrace() != self.trace
        sys.settrace(None)
        threading.settrace(None)  # type: ignore[arg-type, unused-ignore]
        if was_lost:
            for code in list(self.called.values()):
                self.give_up(code)


class ReachAtImport(Reach):
    """It also notes which of the project's files is being imported."""

    importer = ""

    def trace(self, frame: FrameType, event: str, argument: object) -> Any:
        code = frame.f_code
        if code.co_name != "<module>" or not code.co_filename.startswith(self.root):
            return super().trace(frame, event, argument)
        outer = self.importer
        self.enter(code.co_filename)

        def await_end(frame: FrameType, event: str, argument: object) -> Any:
            if event == "return":
                self.enter(outer)
            return await_end

        return await_end

    def enter(self, importer: str) -> None:
        self.importer = importer
        self.notes.append(f"import 0 {importer}\n")
        # What runs again is noted again, for this file.
        self.followers.clear()


if __name__ == "sitecustomize":
    FOLDER = os.path.dirname(__file__)
    Reach(os.environ["BUGSMITH_PROJECT"], os.path.join(FOLDER, "log")).use_log()
