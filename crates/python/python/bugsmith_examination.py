"""The tests' side of an isolated run. All that comes from the sample's process is untrusted."""

from __future__ import annotations

import os
import select
import sys

from bugsmith_caution import Caution
from bugsmith_exam import is_exception
from bugsmith_explain import explain_call
from bugsmith_link import FAREWELL, WHOLE_PROGRAM, Link
from bugsmith_run import new_module
from bugsmith_stand_ins import Loan, StandIn, perform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, NoReturn

    from bugsmith_exam import Exam

# What the report has in place of a verdict if the sample's process has ended. `examiner.rs` reads it.
GONE = "gone"
# The public attributes that lead from a generator or a coroutine to its frame start with these.
INNER_ATTRIBUTES = ("_", "gi_", "cr_", "ag_")


class Pipes:
    """The examiner's ends, which never block."""

    def __init__(self, source: int, sink: int, socket: int) -> None:
        """A byte on the `socket` says that the sample's process has ended."""
        self.source = source
        self.sink = sink
        self.readable = select.poll()
        self.readable.register(source, select.POLLIN)
        self.readable.register(socket, select.POLLIN)
        self.writable = select.poll()
        self.writable.register(sink, select.POLLOUT)
        self.writable.register(socket, select.POLLIN)

    def say_farewell(self) -> None:
        try:
            os.write(self.sink, FAREWELL)
        except OSError:
            pass  # A process that does not listen is killed.


class Examination(Link):
    def __init__(self, exam: Exam, pipes: Pipes) -> None:
        super().__init__(1)
        self.exam = exam
        self.pipes = pipes
        self.caution = Caution(self, exam.precedent)
        self.surroundings: dict[str, Any] = {}
        self.is_ending = False

    def read(self, size: int) -> bytes:
        # What the sample sent before it ended still counts.
        while True:
            ready = self.pipes.readable.poll()
            if ready[0][0] != self.pipes.source and len(ready) == 1:
                self.end(GONE, "")
            try:
                return os.read(self.pipes.source, size)
            except BlockingIOError:
                continue  # The sample can open this end too, and has taken its message back.

    def write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[os.write(self.pipes.sink, rest) :]
            except BlockingIOError:
                if any(descriptor != self.pipes.sink for descriptor, _ in self.pipes.writable.poll()):
                    self.end(GONE, "")

    def give_up(self, error: BaseException | None) -> NoReturn:
        if isinstance(error, MemoryError):
            self.end("memory_limit", "")
        self.end("error", "the program's process sent something that is no value")

    def end(self, verdict: str, message: str) -> NoReturn:
        """Ends the process, since a test could catch any exception."""
        run = self.exam.run
        details = []
        if self.exam.replay:
            details = self.exam.replay.describe_call(run.calls.count)
        elif run.calls.count and run.statements and not self.is_ending:
            # To describe a test may be to ask the sample again.
            self.is_ending = True
            details = explain_call(run.statements, run.calls)
        self.pipes.say_farewell()
        run.end(verdict, message, *details)

    def perform(self, number: int, operation: str, names: Sequence[str], operands: Sequence[Any]) -> Any:
        if operation in ("get", "set") and names[0].startswith(INNER_ATTRIBUTES):
            if (operation, names[0]) not in (("get", "__name__"), ("get", "__qualname__"), ("get", "__doc__")):
                raise AttributeError(names[0])
        return perform(self.values.lent[number], operation, names, operands)

    def use(self, stand_in: StandIn, operation: str, names: tuple[str, ...], operands: Sequence[Any]) -> Any:
        self.pass_on_surroundings()
        loan = stand_in.__loan__
        if loan.is_asked and operation == "__call__":
            return self.caution.call(loan.number, operation, names, operands)
        return self.caution.use(stand_in, operation, names, operands)

    def load(self) -> tuple[Any, dict[str, Any]]:
        """Has the sample's process run its program. Returns the candidate, and the names of the tests."""
        exam = self.exam
        names = new_module("program")
        asked = exam.add_helpers(names)
        if not exam.is_tame:
            self.surroundings = surroundings()

        classes = {name: names[name] for name in exam.common_classes if name in names}
        if exam.helpers:
            for name, value in names.items():
                if is_exception(value) and value.__module__ == "program":
                    classes[name] = value
        self.values.classes = dict(classes)
        order = [exam.entry_point, asked, list(classes), exam.tracks_objects]
        has_classes, functions = self.ask(WHOLE_PROGRAM, "load", (), order)
        self.tracks_objects = exam.tracks_objects
        for name, value in classes.items():
            if name not in has_classes and not is_exception(value):
                del self.values.classes[name]

        (candidate,) = self.fetch(None, functions[0])
        for name, function in zip(asked, functions[1:]):
            for value in self.fetch(name, function):
                names[name] = value
        return candidate, names

    def fetch(self, name: str | None, function: Any) -> tuple[Any, ...]:
        """What the tests get for one of the sample's names, in a tuple that is empty if it has no such name."""
        if function is not None:
            return (self.function_for(*function),)
        found = tuple(self.ask(WHOLE_PROGRAM, "get", (), [name]))
        if found and issubclass(type(found[0]), StandIn):
            # It is a second stand-in, so that the object gains nothing when it comes as a result.
            loan = Loan(found[0].__loan__.number, self.use)
            loan.is_asked = True
            return (type(found[0])(loan),)
        return found

    def function_for(self, number: int, name: str, text: str | None) -> Callable[..., Any]:
        def call(*arguments: object, **keywords: object) -> Any:
            self.pass_on_surroundings()
            return self.caution.call(number, "__call__", tuple(keywords), (*arguments, *keywords.values()))

        run = self.exam.run
        candidate = run.calls.watch(call, run.before_call)
        candidate.__name__ = name
        candidate.__doc__ = text
        return candidate

    def pass_on_surroundings(self) -> None:
        if not self.surroundings:
            return
        for name, value in surroundings().items():
            known = self.surroundings[name]
            if value is not known and (name.startswith("std") or value != known):
                self.surroundings[name] = value
                self.ask(WHOLE_PROGRAM, "adopt", (), [name, value])


def surroundings() -> dict[str, Any]:
    """What tests often change around a call, which the sample must then see."""
    found: dict[str, Any] = {"environment": dict(os.environ), "recursion limit": sys.getrecursionlimit()}
    try:
        found["folder"] = os.getcwd()
    except FileNotFoundError:
        found["folder"] = os.environ.get("HOME", "/")
    for name in ("stdin", "stdout", "stderr"):
        stream = getattr(sys, name)
        found[name] = None if stream is getattr(sys, f"__{name}__") else stream
    return found
