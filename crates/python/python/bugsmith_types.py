"""Records the types that a program's variables hold at each line. `inspection.rs` runs it."""

from __future__ import annotations

import json
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

FILE = "<program>"
# Tracing is slow, and the first rounds of a loop show the same types as the later ones.
MAX_LINES_PER_CALL = 2_000
MAX_LINES = 100_000


class SeenEnough(BaseException):
    pass


def type_name(value: Any) -> str:
    """Such as `int`, or `list[str]` by the first item. An empty list is just `list`."""
    name = type(value).__name__
    if type(value) in (list, tuple, set, frozenset, dict) and value:
        return f"{name}[{type(next(iter(value))).__name__}]"
    return name


class Tracer:
    def __init__(self, function: Any) -> None:
        self.function = function
        self.types_by_line: dict[int, dict[str, set[str]]] = {}
        self.lines = 0
        self.lines_of_call = 0

    def call(self, *arguments: Any, **keywords: Any) -> Any:
        if self.lines >= MAX_LINES:
            raise SeenEnough
        self.lines_of_call = 0
        sys.settrace(self.trace)
        try:
            return self.function(*arguments, **keywords)
        finally:
            sys.settrace(None)

    def trace(self, frame: FrameType, event: str, argument: Any) -> Any:
        if frame.f_code.co_filename != FILE:
            return None
        if event == "line":
            types = self.types_by_line.setdefault(frame.f_lineno, {})
            for name, value in frame.f_locals.items():
                types.setdefault(name, set()).add(type_name(value))
            self.lines += 1
            self.lines_of_call += 1
        if self.lines_of_call >= MAX_LINES_PER_CALL:
            sys.settrace(None)
            return None
        return self.trace


def record_types(watch: Any, program: str, test: str, entry_point: str) -> bytes:
    # A project's servers use the rest of this file, and lack that module.
    from bugsmith_bodies import call_check, load_tests

    names: dict[str, Any] = {"__name__": "program"}
    # Without `dont_inherit`, the program would get this file's `from __future__`.
    exec(compile(program, FILE, "exec", dont_inherit=True), names)
    tracer = Tracer(eval(entry_point, names))
    check = load_tests(compile(test, "<check>", "exec", dont_inherit=True), names)
    try:
        call_check(check, watch(tracer.call))
    except SeenEnough:
        pass
    return json.dumps(tracer.types_by_line, default=sorted).encode()
