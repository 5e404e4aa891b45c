"""Loads a sample into the process of its tests, under a guard, for the tests that cannot be isolated."""

from __future__ import annotations

import builtins
import marshal
import sys

from bugsmith_exam import is_exception
from bugsmith_explain import explain_call
from bugsmith_guard import Guard
from bugsmith_request import SAME_MODULE
from bugsmith_run import look_up, new_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any, NoReturn

    from bugsmith_exam import Exam
    from bugsmith_parts import Answer, Case

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


class Sharing:
    def __init__(self, exam: Exam, code: CodeType) -> None:
        self.exam = exam
        self.code = code
        self.guard = Guard(exam.precedent.allows, self.end)

    def end(self, verdict: str, message: str) -> NoReturn:
        run = self.exam.run
        run.end(verdict, message, *(explain_call(run.statements, run.calls) if run.statements else ()))

    def load(self) -> tuple[Any, dict[str, Any]]:
        """Runs the program. Returns the candidate, and the names of the tests."""
        exam, guard = self.exam, self.guard
        # The tests have the program's `__name__`, since they patch its globals by that.
        names = new_module("program")
        has_own_names = exam.request.placement != SAME_MODULE
        asked = exam.add_helpers(names) if has_own_names else exam.asked
        # The program could otherwise be the first to import one of these, and patch it unseen.
        guard.modules = import_quietly(exam.modules)

        program = new_module("program")
        with guard:
            exec(self.code, program)
            entry = look_up(exam.entry_point, program)
        if has_own_names:
            for name, value in list(names.items()):
                # The tests' objects must be of the classes that the program knows.
                is_common = name in exam.common_classes or (is_exception(value) and value.__module__ == "program")
                if is_common and isinstance(program.get(name), type):
                    names[name] = guard.wrap(program[name])
        else:
            names = program

        for name in asked:
            if name in program:
                names[name] = guard.wrap(program[name], names, name)
        candidate = names[exam.entry_point] if exam.entry_point in asked else guard.wrap(entry)
        if type(candidate) is type(look_up):
            candidate = exam.run.calls.watch_function(candidate, exam.run.before_call)
        return candidate, names

    def load_answers(self, cases: list[Case]) -> Answer:
        candidate, _ = self.load()
        return lambda index: (candidate(*marshal.loads(cases[index][0])),)


def import_quietly(names: tuple[str, ...]) -> list[Any]:
    modules = []
    for name in names:
        try:
            __import__(name)
            modules.append(sys.modules[name])
        except Exception:
            continue  # The tests will meet the same error.
    return modules
