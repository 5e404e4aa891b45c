"""The tests' side of an isolated run. All that comes from the sample's process is untrusted."""

from __future__ import annotations

import _pickle
import io
import os
import sys

from bugsmith_caution import Caution
from bugsmith_digest import NotPlain
from bugsmith_exam import is_exception
from bugsmith_explain import explain_call
from bugsmith_kinds import shape_of
from bugsmith_link import RETURNED, WHOLE_PROGRAM, Link
from bugsmith_request import ISOLATED_WITH_COPIES
from bugsmith_rows import Rows
from bugsmith_run import new_module
from bugsmith_stand_ins import Loan, StandIn, new_stand_in, perform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, NoReturn

    from bugsmith_exam import Exam
    from bugsmith_link import Message
    from bugsmith_parts import Answer, Case
    from bugsmith_pipes import Pipes

# What the report has in place of a verdict if the sample's process has ended. `examiner.rs` reads it.
GONE = "gone"
# The message for tests that cannot be isolated. `function_tests.rs` has it too.
MUST_SHARE = "the tests must share the program's process"
# To send this many parts takes seconds. Tests that pass a large list again and again would take minutes.
MAX_WORK = 30_000_000
# A stand-in serves for the objects of these modules: functions, iterators, mocks and the tests' own.
SIMPLE_MODULES = ("program", "builtins", "functools", "itertools", "operator", "unittest")
# The public attributes that lead from a generator or a coroutine to its frame start with these.
INNER_ATTRIBUTES = ("_", "gi_", "cr_", "ag_")


class PlainUnpickler(_pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        """With nothing to call, a pickle can make only the built-in scalars and containers."""
        raise NotPlain


class Examination(Link):
    def __init__(self, exam: Exam, pipes: Pipes) -> None:
        super().__init__(1)
        self.exam = exam
        self.pipes = pipes
        self.caution = Caution(self, exam.precedent)
        self.surroundings: dict[str, Any] = {}
        # The ids of the tests' own standard streams, which the sample has been lent.
        self.streams: set[int] = set()
        self.is_ending = False
        self.rows = Rows(self)

    def read(self, size: int) -> bytes:
        if self.exam.request.calls_matter:
            self.exam.run.tell_call()
        return self.pipes.read(size, self.rows.is_under_way) or self.end(GONE, "")

    def write(self, data: bytes) -> None:
        if not self.pipes.write(data):
            self.end(GONE, "")

    def parse(self, message: bytes) -> Any:
        return PlainUnpickler(io.BytesIO(message)).load()

    def unpack(self, message: bytes) -> Message:
        values = self.values
        changes, resizes = values.changes, values.resizes
        unpacked = super().unpack(message)
        if values.changes != changes:
            # To rearrange an argument and return nothing is to answer in place.
            is_in_place = unpacked[0] == RETURNED and unpacked[3][0] is None and values.resizes == resizes
            self.exam.precedent.has_changed_argument |= not is_in_place
        if values.work > MAX_WORK and self.exam.precedent.is_learning:
            self.exam.run.end("error", MUST_SHARE)
        return unpacked

    def has_lent_too_much(self) -> bool:
        """Whether the reference was lent an object of a library. Another program may need more of that than
        a stand-in gives."""
        for value in self.values.lent.values():
            owner = type(value)
            is_simple = owner.__module__.partition(".")[0] in SIMPLE_MODULES and not hasattr(
                owner, "__dataclass_fields__"
            )
            if not is_simple and id(value) not in self.streams:
                return True
        return False

    def choose_method(
        self, stand_in: StandIn, name: str, call_base: Callable[[], Any], call_own: Callable[[], Any], asks: bool
    ) -> Any:
        if self.values.is_busy:
            return call_base()
        return self.caution.choose_method(stand_in, name, call_base, call_own, asks)

    def give_up(self, error: Exception) -> NoReturn:
        if isinstance(error, MemoryError):
            self.end("memory_limit", "")
        self.end("error", "the program's process sent something that is no value")

    def end(self, verdict: str, message: str) -> NoReturn:
        """Ends the process, since a test could catch any exception."""
        run = self.exam.run
        details = []
        # To describe a test may be to ask the sample again, and so to come here again.
        was_ending, self.is_ending = self.is_ending, True
        if self.exam.replay and not was_ending:
            details = self.exam.replay.describe_call(run.calls.count)
        elif run.calls.count and run.statements and not was_ending:
            details = explain_call(run.statements, run.calls)
        run.end(verdict, message, *details)

    def perform(self, number: int, operation: str, names: Sequence[str], operands: Sequence[Any]) -> Any:
        value = self.values.lent[number]
        if operation in ("get", "set", "ask") and not is_open(value, operation, names[0]):
            raise AttributeError(names[0])
        if operation == "new" and type(value).__module__ != "program":
            raise TypeError("only the tests' own classes can be called")
        return perform(value, operation, names, operands)

    def use(self, stand_in: StandIn, operation: str, names: tuple[str, ...], operands: Sequence[Any]) -> Any:
        self.pass_on_surroundings()
        loan = stand_in.__loan__
        if loan.is_asked and operation == "__call__":
            return self.caution.call(loan.number, operation, names, operands)
        return self.caution.use(stand_in, operation, names, operands)

    def load_answers(self, cases: list[Case]) -> Answer:
        self.load([case[0] for case in cases])
        calls = self.exam.run.calls

        def answer(index: int) -> tuple[object, ...]:
            calls.count = index + 1
            calls.returned = ()
            return self.rows.answer(index, *cases[index][2:])

        return answer

    def call_by_script(self, *arguments: object, **keywords: object) -> object:
        calls = self.exam.run.calls
        calls.begin(arguments)
        calls.returned = self.rows.answer(calls.count - 1)
        return calls.returned[0]

    def load(self, inputs: object = None) -> tuple[Any, dict[str, Any]]:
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
        tracks_objects = exam.tracks_objects and exam.request.placement != ISOLATED_WITH_COPIES
        order = [exam.entry_point, asked, {name: describe_class(classes[name]) for name in classes}, tracks_objects]
        self.send(self.pack("load", WHOLE_PROGRAM, (), order))
        inputs = inputs or exam.script
        if inputs:
            self.rows.start(exam.request.index, inputs)
        has_classes, functions = self.serve()
        self.tracks_objects = tracks_objects
        for name, value in classes.items():
            if name not in has_classes and not is_exception(value):
                del self.values.classes[name]

        if inputs:
            return self.call_by_script, names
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
            return (new_stand_in(type(found[0]), loan),)
        return found

    def function_for(self, number: int, name: str, text: str | None) -> Callable[..., Any]:
        calls = self.exam.run.calls

        def candidate(*arguments: object, **keywords: object) -> Any:
            calls.begin(arguments)
            self.pass_on_surroundings()
            result = self.caution.call(number, "__call__", tuple(keywords), (*arguments, *keywords.values()))
            calls.returned = (result,)
            return result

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
                self.streams.add(id(value))
                self.ask(WHOLE_PROGRAM, "adopt", (), [name, value])


def is_open(value: object, operation: str, name: str) -> bool:
    """Whether a sample may use this attribute of something that the tests have lent it."""
    if operation == "set" and callable(getattr(type(value), name, None)):
        return False
    if type(value).__module__ == "program" and not name.startswith("__"):
        return True
    if operation == "get" and name in ("__name__", "__qualname__", "__doc__"):
        return True
    if (operation, name) == ("get", "__dict__"):
        return type(value).__module__ == "program"
    return not name.startswith(INNER_ATTRIBUTES)


def describe_class(owner: Any) -> tuple[str, tuple[str, ...]]:
    code = getattr(owner.__init__, "__code__", None)
    return shape_of(owner), (*code.co_names, *code.co_varnames[1:]) if code else ()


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
