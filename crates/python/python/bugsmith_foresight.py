"""Looks at a running program, and finds out whether it is sure to run out of time.

That takes a proof that one of its loops is endless. Such a loop may still fill the memory or the output, or
make an integer too large for a float. Each has a verdict of its own, so the pace between two looks must
show that none comes within the limit.
"""

from __future__ import annotations

import _ast as ast
import _signal  # type: ignore[import-not-found]
import _thread
import os
import resource
import sys

from bugsmith_numeric import describe_loop
from bugsmith_proof import Proof, real_state
from bugsmith_source import Source, nodes_in
from bugsmith_spans import INF
from bugsmith_states import Budget

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from bugsmith_looks import Allowance
    from bugsmith_source import Place

# A look waits for so many lines until the frame starts a round.
MAX_TRACED_LINES = 1000
# A deep recursion has the same loops again and again.
MAX_FRAMES = 12
# What grows must stay below this share of its limit, since its pace may rise.
SAFE_SHARE = 0.5
GROWING_METHODS = ("append", "extend", "insert")


class Reading:
    """How far the things that can grow have come at one look."""

    def __init__(self, clock: float, proof: Proof) -> None:
        self.clock = clock
        self.memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        self.output = 0
        if proof.worker.prints:
            sys.stdout.flush()
            self.output = os.fstat(1).st_size
        self.bits = 0
        for value in real_state(proof.loop, proof.frame).values():
            for number in value[-8:] if type(value) in (list, tuple) else [value]:
                if type(number) is int:
                    self.bits = max(self.bits, number.bit_length())


class Foresight:
    def __init__(self, text: str, allowance: Allowance, end: Callable[..., None]) -> None:
        """`end` ends the run as one that is out of time, or with the description of a loop to run on."""
        self.source = Source(text)
        self.allowance = allowance
        self.end = end
        self.budget = Budget(0)
        self.proof: Proof | None = None
        self.reading: Reading | None = None
        # The loops whose next round is awaited, by their frame and the line at which a round starts.
        self.heads: dict[tuple[FrameType, int], Any] = {}
        self.traced: list[FrameType] = []
        self.lines_left = 0

    def look(self, innermost: FrameType | None, units: int) -> None:
        """Spends up to so many `units` of work, now or within the program's next lines."""
        self.stop_tracing()
        frames = frames_around(innermost)
        # The tests may have caught an OverflowError from the loop, and gone on.
        if self.proof and self.proof.frame in frames:
            self.weigh(self.proof)
            return
        self.proof = self.reading = None
        # A thread or a timer can end any loop.
        has_timer = any(_signal.getitimer(kind)[0] for kind in range(3))
        if has_timer or _thread._count() or sys.gettrace():
            return

        self.budget = Budget(units)
        for frame in frames:
            path = self.source.path_to(frame)
            whiles = [depth for depth, (block, index) in enumerate(path) if type(block[index]) is ast.While]
            if whiles and frame is not innermost and self.prove_in_call(frame, path, whiles[-1]):
                return
            for line, loop in heads_in(path).items():
                self.heads[frame, line] = loop

        if self.heads:
            self.lines_left = MAX_TRACED_LINES
            # Tracing slows every frame, so the lines of all count.
            self.traced = frames
            for frame in frames:
                frame.f_trace = self.on_event
            sys.settrace(self.on_event)

    def prove_in_call(self, frame: FrameType, path: list[Place], depth: int) -> bool:
        """One call may take longer than the limit, so the next round is not waited for."""
        block, index = path[depth]
        loop = block[index]
        inside = path[depth + 1 :]
        if inside and inside[0][0] is loop.body:
            return self.attempt(loop, frame, inside)
        return not inside and self.source.only_reads([loop.test]) and self.attempt(loop, frame, [])

    def on_event(self, frame: FrameType, event: str, _: object) -> Any:
        self.lines_left -= 1
        if event == "line" and (frame, frame.f_lineno) in self.heads:
            loop = self.heads.pop((frame, frame.f_lineno))
            if not self.attempt(loop, frame, []):
                self.hand_over(loop, frame)
        if self.proof or not self.heads or self.lines_left <= 0:
            self.stop_tracing()
        return self.on_event if self.heads else None

    def stop_tracing(self) -> None:
        if self.traced:
            sys.settrace(None)
        for frame in self.traced:
            frame.f_trace = None
        self.traced = []
        self.heads = {}

    def attempt(self, loop: Any, frame: FrameType, path: list[Place]) -> bool:
        started = self.allowance.clock()
        try:
            proof = Proof(self.source, loop, frame, self.budget)
            if path:
                proof.from_call(path)
            else:
                proof.from_head()
            if not proof.grows:
                self.end()
            # The program could go on after a MemoryError or an OverflowError.
            if not self.source.may_catch:
                self.proof = proof
                self.weigh(proof)
        except Exception:
            pass  # There is no proof, and the program runs on.
        self.allowance.charge(started)
        return self.proof is not None

    def hand_over(self, loop: Any, frame: FrameType) -> None:
        steps_left = self.allowance.steps_to_hand_over()
        if steps_left:
            try:
                self.end(describe_loop(loop, real_state(loop, frame), steps_left))
            except Exception:
                pass  # It does more than arithmetic, and the program runs on.

    def weigh(self, proof: Proof) -> None:
        """Ends the run if nothing that grows in its endless loop would end it first."""
        allowance = self.allowance
        safe_bits = proof.worker.safe_bits
        if allowance.counts_steps and safe_bits == INF:
            self.end()

        before, now = self.reading, Reading(allowance.clock(), proof)
        if before and now.clock - before.clock < allowance.shortest_stretch:
            return
        self.reading = now
        if before is None:
            return
        stretches = allowance.time / (now.clock - before.clock)
        growth = [(before.bits, now.bits, safe_bits)]
        if not allowance.counts_steps:
            growth += [(before.memory, now.memory, allowance.memory), (before.output, now.output, allowance.output)]
        if all(latest + (latest - earlier) * stretches < limit * SAFE_SHARE for earlier, latest, limit in growth):
            self.end()


def frames_around(frame: FrameType | None) -> list[FrameType]:
    """From this one outwards."""
    frames: list[FrameType] = []
    while frame and len(frames) < MAX_FRAMES:
        frames.append(frame)
        frame = frame.f_back
    return frames


def heads_in(path: list[Place]) -> dict[int, Any]:
    """The loops on the path that could be endless, by the line that runs first in a round."""
    heads = {}
    for block, index in path:
        loop = block[index]
        if type(loop) is not ast.While and not extends_own_list(loop):
            continue
        first = loop.body[0]
        # A line must not start again in the middle of a round. Steps are counted on line 1.
        is_one_line = first.lineno == loop.lineno or (len(loop.body) > 1 and loop.body[1].lineno == first.lineno)
        if loop.lineno == 1 or (is_one_line and (len(loop.body) > 1 or type(loop) is ast.For)):
            continue
        # Before Python 3.10, `while True` is no line of its own.
        is_skipped = sys.version_info < (3, 10) and type(getattr(loop, "test", None)) is ast.Constant
        if not is_skipped:
            heads[loop.lineno] = loop
        elif type(first) is not ast.For:
            heads[first.lineno] = loop
    return heads


def extends_own_list(loop: Any) -> bool:
    """Whether this is like `for item in items: items.append(item)`."""
    if type(loop) is not ast.For or type(loop.iter) is not ast.Name:
        return False
    for node in nodes_in(loop):
        is_growth = type(node) is ast.Attribute and node.attr in GROWING_METHODS
        if is_growth and getattr(node.value, "id", "") == loop.iter.id:
            return True
    return False
