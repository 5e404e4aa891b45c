"""Lets a child take one request after another, since its fork and its end cost more than most mutants."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import os
import resource
from time import process_time_ns

from bugsmith_request import EXIT, PID_AT, RETIRED, STAYS, Request

# No look has come by then, and little memory has been used.
MAX_RUN_NANOSECONDS = 10_000_000
# Its whole time counts towards the kernel's limit, and towards that of a run which ends it.
MAX_NANOSECONDS = 200_000_000
# What it still holds is missing from the next run's limit.
MAX_GROWTH_KIB = 4 << 10


class Stay:
    def __init__(self, first: Request, socket: int) -> None:
        self.socket = socket
        self.limits = limits_of(first)
        self.first_kib = peak_kib()
        self.started = 0

    def await_request(self) -> bool:
        """Answers in the server's place if the child is fit for more. Returns whether more has come."""
        now = process_time_ns()
        is_worn = now > MAX_NANOSECONDS or peak_kib() > self.first_kib + MAX_GROWTH_KIB
        if is_worn or now - self.started > MAX_RUN_NANOSECONDS:
            return False
        # The look of this run must not meet the next program.
        _signal.signal(_signal.SIGURG, _signal.SIG_DFL)
        os.write(self.socket, EXIT.pack(STAYS, now - self.started))
        return bool(os.read(self.socket, 1))

    def take_over(self, request: Request) -> None:
        """Ends the process if the request needs a fresh one. Its limits cannot be raised again."""
        if not request.stays or limits_of(request) != self.limits:
            os._exit(RETIRED)
        os.pwrite(request.control, os.getpid().to_bytes(8, "little"), PID_AT)
        self.started = process_time_ns()


def limits_of(request: Request) -> tuple[int, int, int]:
    return request.memory, request.output, request.cpu


def peak_kib() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
