"""What one child is to do. `request.rs` writes it, and describes it."""

from __future__ import annotations

import os
import resource
import struct

PID_AT = 0
STARTED_AT = 8
REQUEST_AT = 16
HEADER = struct.Struct("<16s19Q")
# A server's answer: the child's wait status, and its CPU time in nanoseconds.
EXIT = struct.Struct("<2Q")
# It takes the place of a wait status in the answer of a process that stays for the next request.
STAYS = 1 << 32

# The exit status of a child that has stayed, and is not fit for the request that has come.
RETIRED = 197

# The variants of `Task`.
CONTEST = 0
CHECK = 1
RECORD = 2
REPLAY = 3
MARK = 4
SERVE = 6

# The variants of `Placement`.
PLAIN = 0
SAME_MODULE = 1
ISOLATED_WITH_COPIES = 4

LIMITS = (resource.RLIMIT_AS, resource.RLIMIT_FSIZE, resource.RLIMIT_CPU)


class Request:
    def __init__(self, control: int) -> None:
        self.control = control
        header = HEADER.unpack(os.pread(control, HEADER.size, REQUEST_AT))
        self.nonce, self.memory, self.output, self.cpu, self.steps, self.milliseconds = header[:6]
        self.task, self.placement, self.index, self.calls_matter, self.call_to_name = header[6:11]
        self.looks_by_steps, self.hands_over, self.witnessed_signal, self.heap_seed = header[11:15]
        self.sizes = header[15:19]
        self.source_size = header[19]
        # Whether the child is to take another request after this one.
        self.stays = False

    def read_parts(self) -> list[bytes]:
        """Returns the program, the entry point, the tests and the precedent."""
        program, entry_point, tests, precedent = self.sizes
        offset = REQUEST_AT + HEADER.size
        rest = os.pread(self.control, entry_point + tests + precedent, offset + program) if tests else b""
        parts = [os.pread(self.control, program, offset) if program else b"", rest[:entry_point]]
        return [*parts, rest[entry_point : entry_point + tests], rest[entry_point + tests :]]

    def read_source(self) -> bytes:
        return os.pread(self.control, self.source_size, REQUEST_AT + HEADER.size + sum(self.sizes))

    def start(self) -> None:
        """Takes on the limits for good, and gives up the control file unless the child stays."""
        resource.setrlimit(resource.RLIMIT_AS, (self.memory, self.memory))
        resource.setrlimit(resource.RLIMIT_CPU, (self.cpu, self.cpu))
        resource.setrlimit(resource.RLIMIT_FSIZE, (self.output, self.output))
        # This flag says that whatever happens from here on is the program's doing.
        os.pwrite(self.control, b"\1", STARTED_AT)
        if not self.stays:
            os.close(self.control)


def make_up(task: int, program: bytes, entry_point: bytes = b"", tests: bytes = b"") -> bytes:
    """A control file whose request leaves the limits as they are."""
    limits = [resource.getrlimit(kind)[1] % 2**63 for kind in LIMITS]
    sizes = (len(program), len(entry_point), len(tests), 0, 0)
    header = HEADER.pack(b"", *limits, 0, 0, task, PLAIN, 0, True, 0, 0, 0, 0, 0, *sizes)
    return bytes(REQUEST_AT) + header + program + entry_point + tests


def await_child(pid: int, socket: int, control: int) -> bool:
    """Tells of a child that has just been forked, and then of how it ended. Returns whether it has done so,
    which it does not if the child has left its request to another."""
    os.pwrite(control, pid.to_bytes(8, "little"), PID_AT)
    _, status, usage = os.wait4(pid, 0)
    if status == RETIRED << 8 and os.pread(control, 1, STARTED_AT) == b"\0":
        return False
    os.write(socket, EXIT.pack(status, int((usage.ru_utime + usage.ru_stime) * 1e9)))
    return True
