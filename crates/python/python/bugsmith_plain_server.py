"""The fork server of the programs that have no reason to cheat, or no way: mutants and contest programs."""

from __future__ import annotations

import marshal
import sys

import bugsmith_request as tasks
from bugsmith_checks import check_plainly
from bugsmith_contest import run_program
from bugsmith_explain import TESTS
from bugsmith_parts import record
from bugsmith_server import Server, rehearsed_imports
from bugsmith_stateless import is_stateless

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bugsmith_request import Request

# A function that uses these changes what nobody puts back.
STREAM_NAMES = frozenset("breakpoint eval exit help input open print quit sys".split())

REHEARSED = "def f(n):\n    return [str(item) for item in range(n)]\n"
# Most mutants fail, and have their failure explained.
REHEARSED_TESTS = "def check(candidate):\n    assert candidate(1) == ['0']\n    assert candidate(2) == []\n"


class PlainServer(Server):
    def make_up_request(self) -> bytes:
        code = compile(rehearsed_imports() + REHEARSED, "<rehearsal>", "exec")
        statements = [(3, 3, "", marshal.dumps(compile("[]", "<rehearsal>", "eval")), False)]
        tests = compile(REHEARSED_TESTS, TESTS, "exec"), marshal.dumps(statements)
        return tasks.make_up(tasks.CHECK, marshal.dumps(code), b"f", marshal.dumps(tests))

    def may_stay(self, request: Request, parts: list[bytes]) -> bool:
        # Only a build counts steps.
        is_plain = not (request.looks_by_steps or request.heap_seed or request.witnessed_signal)
        if request.task != tasks.CHECK or not request.steps or not is_plain:
            return False
        codes = marshal.loads(parts[0]), marshal.loads(parts[2])[0]
        return all(is_stateless(code, STREAM_NAMES) for code in codes)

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
