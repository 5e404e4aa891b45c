"""The fork server of isolated samples. Beside its children, it has the keeper of their examiners."""

from __future__ import annotations

import marshal
import os
import sys

import bugsmith_request as tasks
import bugsmith_server as server
from bugsmith_candidate import Candidate
from bugsmith_examiner import Keeper
from bugsmith_link import RETURNED, WHOLE_PROGRAM

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bugsmith_request import Request


class IsolatingServer(server.Server):
    def __init__(self, arguments: list[str]) -> None:
        """The last argument has the descriptors that `Examiner::descriptors` in `examiner.rs` lists."""
        descriptors = list(map(int, arguments[-1].split()))
        self.pipes, of_keeper = descriptors[:3], descriptors[3:]
        super().__init__(arguments[:-1])
        keeper = Keeper(of_keeper, self.confinement)
        if not os.fork():
            try:
                for descriptor in (self.socket, self.control, self.errands, *self.pipes):
                    os.close(descriptor)
                keeper.serve()
            finally:
                os._exit(1)
        # From here on, neither this process nor its children can reach anything of the examiner's.
        for descriptor in of_keeper:
            os.close(descriptor)

    def rehearse(self) -> None:
        # Each write to such a pipe is read by itself, so all that an examiner would say can be there at once.
        self.script = os.pipe2(os.O_DIRECT)
        super().rehearse()
        # A sample has nothing to report.
        for descriptor in (*self.script, self.report):
            os.close(descriptor)
        self.candidate = Candidate(*self.pipes)

    def make_up_request(self) -> bytes:
        self.candidate = Candidate(self.script[0], self.report, self.report)
        script = marshal.dumps(compile("[(([1], 0), {}), (([2.5], 0), {})]", "<rehearsal>", "eval"))
        for message in (
            ("load", WHOLE_PROGRAM, (), ["f", ["f"], {}, False]),
            ("__call__", -1, (), ([1, "a"], 0)),
            ("call_in_a_row", WHOLE_PROGRAM, (), [0, script]),
            ("__call__", -1, (), ([], 0)),
            (RETURNED, 0, (), [None]),
        ):
            os.write(self.script[1], b"".join(self.candidate.pack(*message)))
        code = compile(
            server.rehearsed_imports() + "def f(items, place):\n    return items[place]\n", "<rehearsal>", "exec"
        )
        return tasks.make_up(tasks.SERVE, marshal.dumps(code))

    def run(self, request: Request, parts: list[bytes]) -> bool:
        self.candidate.code = marshal.loads(parts[0])
        request.start()
        self.candidate.serve()
        return False


def main() -> None:
    IsolatingServer(sys.argv[1:]).serve()
