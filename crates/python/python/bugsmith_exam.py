"""A problem's tests as a sample meets them, whether or not the two share a process."""

from __future__ import annotations

import builtins
import marshal

import bugsmith_request as tasks
from bugsmith_checks import check_sample
from bugsmith_parts import Replay
from bugsmith_precedent import Precedent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from bugsmith_checks import Load
    from bugsmith_parts import LoadAnswers
    from bugsmith_request import Request
    from bugsmith_run import Run

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


class Exam:
    def __init__(self, request: Request, run: Run, entry_point: bytes, tests: bytes, precedent: bytes) -> None:
        self.request = request
        self.run = run
        self.entry_point = entry_point.decode()
        self.precedent = Precedent(precedent)
        self.tests, run.statements, outline = unpack(tests)
        # `Outline` in `bugsmith_outline.py` says what these are.
        self.asked, self.common_classes, self.modules, self.helpers, self.script = outline[:5]
        self.tracks_objects, self.is_tame, self.must_share = outline[5:]
        self.replay: Replay | None = None

    def add_helpers(self, names: dict[str, Any]) -> list[str]:
        """Gives the tests what they take from the reference. Returns the names that are left to the sample."""
        if self.helpers:
            try:
                exec(self.helpers, names)
            except BaseException:
                pass  # The reference's own run shows that, and the tests may not need the rest.

        # A test can catch only a real class. The sample's exceptions count as those of the same name.
        asked = [name for name in self.asked if not is_exception(names.get(name))]
        for name in asked:
            names.pop(name, None)
        return asked

    def take(self, load: Load, load_answers: LoadAnswers) -> list[str]:
        """Tests the sample, and returns the account. The second way to load it is for tests with an oracle."""
        task = self.request.task
        if task == tasks.CHECK:
            account = check_sample(self.run, load, self.tests, self.precedent)
            recording = self.precedent.to_bytes()
            if recording:
                self.run.record(recording)
        else:
            replay = self.replay = Replay(self.run, self.tests, self.entry_point)
            is_marked = task == tasks.MARK
            account = replay.mark_each(load_answers, self.request.index) if is_marked else replay.judge(load_answers)
        return account


# The tests that were unpacked last, and what came of them. A problem's samples mostly come together.
LAST_TESTS: list[Any] = [b"", None]


def unpack(tests: bytes) -> Any:
    if tests != LAST_TESTS[0]:
        LAST_TESTS[:] = tests, marshal.loads(tests)
    return LAST_TESTS[1]


def is_exception(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, BaseException)
