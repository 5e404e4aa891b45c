"""Interrupts a program that has run for a while, to look for an endless loop. `looks.rs` is its other half.

The program is not changed for that, and the code that looks is loaded only at the first look. So a program
that ends soon pays only for a signal handler.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import builtins
import marshal
import os
import sys
from itertools import islice
from time import process_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType
    from typing import Any

    from bugsmith_request import Request
    from bugsmith_run import Run

# `last_words.rs` says what these mean.
ENDLESS_STATUS = 199
NUMERIC_STATUS = 198

FIRST_LOOK_SECONDS = 0.01
# A program runs so many times as long as the last proof took before the next is tried.
PAUSE_FACTOR = 100
# A proof gets so many units of work, and more for each second that the program has run.
FIRST_UNITS = 4000
UNITS_A_SECOND = 20_000
STEPS_A_UNIT = 4
MAX_UNITS = 60_000

FIRST_LOOK_STEPS = 16
STEPS_FACTOR = 4
# Proofs have had their turn by then.
HAND_OVER_STEPS = 1 << 16
# After so many looks by steps, the next waits for a call that takes longer than any before it.
MAX_EARLY_LOOKS = 100

# A program may replace built-ins; the functions below keep the real ones, as do the modules that they load.
globals()["__builtins__"] = dict(vars(builtins))


class Allowance:
    """A run's limits, with its time in CPU seconds or in the steps of its present call."""

    def __init__(self, request: Request) -> None:
        self.memory = request.memory
        self.output = request.output
        self.counts_steps = bool(request.looks_by_steps)
        self.time = request.steps if self.counts_steps else request.milliseconds / 1000
        # A shorter time does not show a pace.
        self.shortest_stretch = 8192 if self.counts_steps else FIRST_LOOK_SECONDS
        self.hands_over = request.hands_over
        self.run: Run | None = None
        self.next_look = process_time() + FIRST_LOOK_SECONDS

    def clock(self) -> float:
        return self.run.steps_of_call() if self.run else process_time()

    def steps_to_hand_over(self) -> int:
        """The steps that the present call has left, if it is time to have bugsmith run its loop. Else zero."""
        if not self.run or not self.hands_over or self.clock() < HAND_OVER_STEPS:
            return 0
        return self.run.granted - self.run.steps_of_call()

    def charge(self, started: float) -> None:
        """Puts the next look off, after a proof that was tried from that time on."""
        now = self.clock()
        self.next_look = max(self.next_look, now) + (now - started) * PAUSE_FACTOR


class Looks:
    def __init__(self, request: Request, modules: bytes) -> None:
        """`modules` has the marshalled code that looks."""
        self.modules = modules
        self.source = request.read_source()
        self.nonce = request.nonce
        self.allowance = Allowance(request)
        self.foresight: Any = None
        self.is_busy = False
        self.count = 0
        self.most_steps = 0

    def await_signals(self) -> None:
        _signal.signal(_signal.SIGURG, self.on_signal)

    def on_signal(self, _: int, frame: FrameType | None) -> None:
        seconds = process_time()
        if seconds >= self.allowance.next_look or (self.foresight and self.foresight.proof):
            self.look(frame, FIRST_UNITS + int(seconds * UNITS_A_SECOND))

    def between_steps(self, run: Run) -> list[Iterator[object]]:
        """The steps of one call, with a look whenever their number has grown by a factor."""
        self.allowance.run = run
        parts: list[Iterator[object]] = []
        taken = 0
        while taken < run.granted:
            steps = max(taken * (STEPS_FACTOR - 1), FIRST_LOOK_STEPS)
            # An iterator over a function ends when that returns None, and so yields nothing here.
            parts += [islice(run.budget, steps), iter(self.on_step, None)]
            taken += steps
        return parts

    def on_step(self) -> None:
        steps = int(self.allowance.clock())
        self.count += 1
        if self.count <= MAX_EARLY_LOOKS or steps > self.most_steps:
            self.most_steps = max(self.most_steps, steps)
            self.look(sys._getframe(1), FIRST_UNITS + steps // STEPS_A_UNIT)

    def look(self, frame: FrameType | None, units: int) -> None:
        # A signal may come while a look waits for the program's next round.
        if self.is_busy or (frame and frame.f_code.co_filename.startswith("bugsmith_")):
            return
        self.is_busy = True
        try:
            self.foresight = self.foresight or self.load()
            self.foresight.look(frame, min(units, MAX_UNITS))
        except Exception:
            pass  # The program may be short of memory or stack, and must not notice the look.
        self.is_busy = False

    def load(self) -> Any:
        for name, code in map(marshal.loads, marshal.loads(self.modules)):
            module = sys.modules[name] = type(sys)(name)
            vars(module)["__builtins__"] = globals()["__builtins__"]
            exec(code, vars(module))
        return module.Foresight(self.source.decode(), self.allowance, self.end)

    def end(self, numeric_loop: str = "") -> None:
        os.ftruncate(2, 0)
        os.pwrite(2, self.nonce + numeric_loop.encode(), 0)
        os._exit(NUMERIC_STATUS if numeric_loop else ENDLESS_STATUS)
