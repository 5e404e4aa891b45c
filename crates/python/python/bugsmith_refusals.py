"""Finds what the sandbox refused a program that fails its tests. `inspection.rs` runs it.

A program often catches such an error and then fails for another cause. So each exception is looked
at where it is raised.
"""

from __future__ import annotations

import errno
import sys
import threading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

NETWORK = "seccomp, which refuses the network"
PROCESSES = "seccomp, which refuses new processes"
FILE_MODES = "seccomp, which refuses to change a file's mode, owner or times"
LOCKS = "seccomp, which refuses locks on files"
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
    "os.chmod": FILE_MODES,
    "os.chown": FILE_MODES,
    "os.utime": FILE_MODES,
    "fcntl.flock": LOCKS,
    "fcntl.lockf": LOCKS,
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
        error = argument[1] if event == "exception" else None
        if isinstance(error, OSError) and error.errno == errno.EACCES:
            self.latest = FILES
        elif isinstance(error, OSError) and error.errno in (errno.EPERM, errno.ENOSYS):
            self.latest = self.latest if self.latest.startswith("seccomp") else OTHER_CALL
        elif type(error).__module__ == "sqlite3" and "disk I/O error" in str(error):
            self.latest = LOCKS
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
        exec(compile(test, "<check>", "exec", dont_inherit=True), names)
        names["check"](eval(entry_point, names))
    except BaseException:
        return witness.latest.encode()
    finally:
        sys.settrace(None)
    return b""
