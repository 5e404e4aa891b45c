"""The fork server of a model's samples. Beside its children, it has the keeper of their examiners."""

from __future__ import annotations

import marshal
import os
import sys

import bugsmith_request as tasks
import bugsmith_server as server
from bugsmith_candidate import Candidate
from bugsmith_exam import Exam
from bugsmith_examiner import Keeper
from bugsmith_link import RETURNED, pickle_plain
from bugsmith_sharing import Sharing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bugsmith_request import Request


class SampleServer(server.Server):
    def __init__(self, arguments: list[str]) -> None:
        """The last argument has the descriptors that `Examiner::descriptors` in `examiner.rs` lists."""
        super().__init__(arguments[:-1])
        self.source, self.sink, *of_keeper = map(int, arguments[-1].split())
        keeper = Keeper(of_keeper, self.confinement)
        if not os.fork():
            try:
                for descriptor in (self.socket, self.control, self.report, self.errands, self.source, self.sink):
                    os.close(descriptor)
                keeper.serve()
            finally:
                os._exit(1)
        # From here on, neither this process nor its children can reach anything of the examiner's.
        for descriptor in of_keeper:
            os.close(descriptor)

    def warm_up(self) -> None:
        source = "def f(items):\n    return items\n"
        messages = [
            pickle_plain(("__call__", -1, (), ([1, "a"],), None, None)),
            pickle_plain(("load", 0, (), ["f", ["f"], [], False], None, None)),
        ]
        read_end, write_end = os.pipe()
        candidate = Candidate(read_end, write_end, compile(source, "<warm-up>", "exec"))
        while messages:
            candidate.send(messages.pop())
            operation, number, names, values = candidate.receive()
            candidate.send(candidate.pack(RETURNED, 0, (), [candidate.perform(number, operation, names, values)]))
            candidate.receive()
        os.close(read_end)
        os.close(write_end)

    def run(self, request: Request, parts: list[bytes]) -> None:
        code = marshal.loads(parts[0])
        if request.task == tasks.SERVE:
            os.close(self.report)
            request.start()
            Candidate(self.source, self.sink, code).serve()
            os._exit(1)

        run = self.new_run(request)
        exam = Exam(request, run, *parts[1:])
        request.start()
        run.end(*exam.take(Sharing(exam, code).load))


def main() -> None:
    SampleServer(sys.argv[1:]).serve()
