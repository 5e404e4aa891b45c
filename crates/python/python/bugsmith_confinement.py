"""Ties a child to its fork server, and puts it under seccomp filters of its own."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import os
import struct

try:
    import ctypes
except ImportError:
    # Then there is no seccomp either, as `python.rs` has found out.
    HAS_CTYPES = False
else:
    HAS_CTYPES = True
    LIBRARY = ctypes.PyDLL(None)
    PRCTL = LIBRARY.prctl

PR_SET_PDEATHSIG = 1
PR_SET_DUMPABLE = 4
PR_SET_SECCOMP = 22
SECCOMP_MODE_FILTER = 2


def control(option: int, first: int, second: object = None) -> None:
    if HAS_CTYPES and PRCTL(option, first, second, None, None):
        raise OSError(f"prctl({option}) failed")


class Filter:
    """A seccomp filter in which a placeholder stands for a number that only the child knows."""

    def __init__(self, program: bytes, placeholder: int) -> None:
        self.option = PR_SET_SECCOMP
        self.mode = SECCOMP_MODE_FILTER
        self.code = ctypes.create_string_buffer(program)
        # This is the kernel's `struct sock_fprog`: the number of instructions, and their address.
        fields = struct.pack("HP", len(program) // 8, ctypes.addressof(self.code))
        self.header = ctypes.create_string_buffer(fields)
        self.words = memoryview(self.code).cast("B")[: len(program)].cast("I")
        self.slots = [index for index, word in enumerate(self.words) if word == placeholder]

    def enforce(self, number: int) -> None:
        for slot in self.slots:
            self.words[slot] = number
        control(self.option, self.mode, self.header)


class Confinement:
    """The server makes this once, so that little is left for each child to do."""

    def __init__(self, refusals: bytes, witness: bytes, placeholder: int) -> None:
        """Takes two filters of `jail`'s `filter.rs`. They are empty where there is no seccomp."""
        self.refusals = Filter(refusals, placeholder) if refusals else None
        self.witness = Filter(witness, placeholder) if witness else None
        self.server = os.getpid()
        # Otherwise a child could open the server's descriptors through /proc.
        control(PR_SET_DUMPABLE, 0)

    def harmless_copy(self) -> Confinement:
        """One that the server itself can enter, since it changes nothing."""
        copy = Confinement(bytes(8) if self.refusals else b"", b"", 0)
        copy.server = os.getppid()
        if copy.refusals:
            copy.refusals.option, copy.refusals.mode = PR_SET_PDEATHSIG, _signal.SIGKILL
        return copy

    def follow_server(self) -> None:
        """Makes the calling child die with its server, and the server of its own children."""
        self.die_with_server()
        self.server = os.getpid()

    def die_with_server(self) -> None:
        control(PR_SET_PDEATHSIG, _signal.SIGKILL)
        # If the server has ended already, that signal will never come.
        if os.getppid() != self.server:
            os._exit(1)

    def enter(self, witnessed_signal: int) -> None:
        """Confines the calling child. It dies by SIGSYS if it sends the `witnessed_signal`."""
        self.die_with_server()
        if self.witness and witnessed_signal:
            self.witness.enforce(witnessed_signal)
        # This comes last, since it refuses further filters.
        if self.refusals:
            self.refusals.enforce(os.getpid())
