"""Finds what the sandbox refused a program that fails its tests. `inspection.rs` runs it.

A program often catches such an error and then fails for another cause. So each exception is looked
at where it is raised.
"""

from __future__ import annotations

import errno
import sys
import threading

from bugsmith_bodies import call_check, load_tests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

NETWORK = "seccomp, which refuses the network"
PROCESSES = "seccomp, which refuses new processes"
OWNERS = "seccomp, which refuses to change a file's owner"
SIGNALS = "seccomp, which refuses signals to other processes"
OTHER_CALL = "seccomp, which refuses a system call"
FILES = "Landlock, which refuses files outside the program's own folder"

# By Python's audit events. A refusal of some of these raises nothing that tells its cause.
REFUSED_EVENTS = {
    "socket.__new__": NETWORK,
    "socket.getaddrinfo": NETWORK,
    "socket.gethostbyname": NETWORK,
    "socket.gethostbyaddr": NETWORK,
    "socket.getnameinfo": NETWORK,
    "subprocess.Popen": PROCESSES,
    "os.system": PROCESSES,
    "os.fork": PROCESSES,
    "os.exec": PROCESSES,
    "os.posix_spawn": PROCESSES,
    "os.chown": OWNERS,
    "os.kill": SIGNALS,
}


class Witness:
    def __init__(self) -> None:
        # The tests end at their first failure, so the latest refusal is the nearest to it.
        self.latest = ""

    def audit(self, event: str, arguments: object) -> None:
        self.latest = REFUSED_EVENTS.get(event, self.latest)

    def trace(self, frame: FrameType, event: str, argument: Any) -> Any:
        frame.f_trace_lines = False
        # A refusal that leads to an errand is none, unless the errand fails too.
        is_before_errand = frame.f_code.co_filename == "bugsmith_errands"
        error = argument[1] if event == "exception" and not is_before_errand else None
        if isinstance(error, OSError) and error.errno == errno.EACCES:
            self.latest = FILES
        elif isinstance(error, OSError) and error.errno in (errno.EPERM, errno.ENOSYS):
            self.latest = self.latest if self.latest.startswith("seccomp") else OTHER_CALL
        return self.trace


def find_refusal(watch: object, program: str, test: str, entry_point: str) -> bytes:
    module = sys.modules["program"] = type(sys)("program")
    names = vars(module)
    witness = Witness()
    sys.addaudithook(witness.audit)
    threading.settrace(witness.trace)
    sys.settrace(witness.trace)
    try:
        # Without `dont_inherit`, the program would get this file's `from __future__`.
        exec(compile(program, "<program>", "exec", dont_inherit=True), names)
        check = load_tests(compile(test, "<check>", "exec", dont_inherit=True), names)
        call_check(check, eval(entry_point, names))
    except BaseException:
        return witness.latest.encode()
    finally:
        sys.settrace(None)
    return b""
