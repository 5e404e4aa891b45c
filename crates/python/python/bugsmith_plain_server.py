"""The fork server of the programs that have no reason to cheat, or no way: mutants and contest programs."""

from __future__ import annotations

import marshal
import sys

import bugsmith_request as tasks
from bugsmith_checks import check_plainly
from bugsmith_contest import run_program
from bugsmith_loops import LoopWatch
from bugsmith_parts import record
from bugsmith_run import Run
from bugsmith_server import Server

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bugsmith_request import Request

WARM_UP = marshal.dumps(compile("def check(candidate):\n    assert candidate\n", "<warm-up>", "exec"))


class PlainServer(Server):
    def warm_up(self) -> None:
        check_plainly(Run(-1, b"", 0), marshal.loads(WARM_UP), marshal.loads(WARM_UP), "check", False)

    def run(self, request: Request, parts: list[bytes]) -> None:
        code = marshal.loads(parts[0])
        run = self.new_run(request)
        if request.task != tasks.CONTEST:
            tests, run.statements = marshal.loads(parts[2])
        if request.watches_loops:
            LoopWatch(run).install()

        request.start()
        if request.task == tasks.CHECK:
            run.end(*check_plainly(run, code, tests, parts[1].decode(), request.calls_matter))
        if request.task == tasks.RECORD:
            run.end(*record(run, tests, request.index))
        run_program(run, code)


def main() -> None:
    PlainServer(sys.argv[1:]).serve()
