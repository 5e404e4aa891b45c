"""The fork server of the programs that have no reason to cheat, or no way: mutants and contest programs."""

from __future__ import annotations

import marshal
import sys

import bugsmith_request as tasks
from bugsmith_checks import check_plainly
from bugsmith_contest import run_program
from bugsmith_parts import record
from bugsmith_server import Server, rehearsed_imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bugsmith_request import Request

REHEARSED = "def check(candidate):\n    assert candidate(1) == 1\ndef f(n):\n    return n\n"


class PlainServer(Server):
    def make_up_request(self) -> bytes:
        code = compile(rehearsed_imports() + REHEARSED, "<rehearsal>", "exec")
        return tasks.make_up(tasks.CHECK, marshal.dumps(code), b"f", marshal.dumps((code, None)))

    def run(self, request: Request, parts: list[bytes]) -> bool:
        code = marshal.loads(parts[0])
        run = self.new_run(request)
        if request.task != tasks.CONTEST:
            tests, run.statements = marshal.loads(parts[2])

        request.start()
        if request.task == tasks.CHECK:
            run.report(*check_plainly(run, code, tests, parts[1].decode(), request.calls_matter))
        elif request.task == tasks.RECORD:
            run.report(*record(run, tests, request.index))
        else:
            run_program(run, code, marshal.loads(parts[2]) if parts[2] else [])
        return bool(request.task == tasks.CONTEST)


def main() -> None:
    PlainServer(sys.argv[1:]).serve()
