"""The process in which isolated tests run. `examiner.rs` is its other half.

A fork server forks the *keeper* once. That forks an examiner whenever there is none, and tells how it
ended. An examiner *stays* for the next request if its tests were tame, and then answers by itself.
"""

from __future__ import annotations

import os
import resource
import sys
import time

import bugsmith_errands as errands
from bugsmith_exam import Exam
from bugsmith_examination import MUST_SHARE, Examination
from bugsmith_pipes import Pipes
from bugsmith_request import EXIT, LIMITS, PID_AT, STAYS, Request, await_child
from bugsmith_run import Run
from bugsmith_stay import peak_kib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from bugsmith_confinement import Confinement

RUN = b"r"
# One that has grown by more may still hold that, and leave the next sample less memory than its due.
MAX_GROWTH_KIB = 32 << 10


class Keeper:
    def __init__(self, descriptors: list[int], confinement: Confinement) -> None:
        self.socket, self.control, self.report, *self.pipes, self.errands = descriptors[:-3]
        self.streams = descriptors[-3:]
        self.confinement = confinement
        # The rest is the present examiner's: the start of its control file, its limits, and what it has used.
        self.started = b""
        self.limits = (0, 0, 0)
        self.cpu_nanoseconds = 0
        self.first_kib = 0

    def serve(self) -> NoReturn:
        self.confinement.follow_server()
        # The sample can read its own streams, and tests may print what they expect.
        for number, stream in enumerate(self.streams):
            os.dup2(stream, number)
        # The server has not loaded it, so that its children are spared it.
        __import__("select")
        errands.use_socket(self.errands)
        while self.await_request():
            pid = os.fork()
            if not pid:
                try:
                    self.examine()
                except BaseException:
                    sys.excepthook(*sys.exc_info())
                    sys.stderr.flush()
                finally:
                    os._exit(1)
            await_child(pid, self.socket, self.control)
        os._exit(0)

    def await_request(self) -> bool:
        # The news that a sample has ended may come after its tests have.
        while True:
            order = os.read(self.socket, 1)
            if order in (RUN, b""):
                return order == RUN

    def examine(self) -> None:
        request = Request(self.control)
        self.confinement.enter(request.witnessed_signal)
        self.started = os.getpid().to_bytes(8, "little") + b"\1"
        self.first_kib = peak_kib()
        pipes = Pipes(self.socket, *self.pipes)
        while True:
            if not self.examine_once(request, pipes):
                os._exit(0)
            before, self.cpu_nanoseconds = self.cpu_nanoseconds, time.process_time_ns()
            os.write(self.socket, EXIT.pack(STAYS, self.cpu_nanoseconds - before))
            if not self.await_request():
                os._exit(0)
            request = Request(self.control)

    def examine_once(self, request: Request, pipes: Pipes) -> bool:
        """Returns whether the process is fit for another request."""
        run = Run(self.report, request.nonce, 0)
        exam = Exam(request, run, *request.read_parts()[1:])
        self.set_limits(request)
        os.pwrite(self.control, self.started, PID_AT)

        examination = Examination(exam, pipes)
        if exam.must_share:
            account = ["error", MUST_SHARE]
        else:
            account = exam.take(examination.load, examination.load_answers)
        if exam.precedent.is_learning and examination.has_lent_too_much():
            account = ["error", MUST_SHARE]
        run.report(*account)

        is_worn = peak_kib() > self.first_kib + MAX_GROWTH_KIB or account[0] == "memory_limit"
        if not exam.is_tame or is_worn or (exam.replay and exam.replay.has_run_reference) or request.witnessed_signal:
            return False
        sys.stdout.flush()
        # Such tests can write to a stream only by printing, or through a warning.
        if os.lseek(1, 0, os.SEEK_CUR) or os.lseek(2, 0, os.SEEK_CUR):
            return False
        if "random" in exam.modules or "numpy" in exam.modules:
            reseed()
        return True

    def set_limits(self, request: Request) -> None:
        """They are soft limits, since the next request may have higher ones."""
        limits = (request.memory, request.output, request.cpu + self.cpu_nanoseconds // 10**9)
        if limits != self.limits:
            self.limits = limits
            for kind, limit in zip(LIMITS, limits):
                hard = resource.getrlimit(kind)[1]
                resource.setrlimit(kind, (limit if hard == resource.RLIM_INFINITY else min(limit, hard), hard))


def reseed() -> None:
    for name in ("random", "numpy.random"):
        if name in sys.modules:
            sys.modules[name].seed(0)
