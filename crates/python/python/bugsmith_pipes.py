"""The examiner's ends of the pipes to a sample's process. They never block, since that may have ended."""

from __future__ import annotations

import os

# How long an examiner lets a sample answer in a row, before it looks at the answers.
ROW_MILLISECONDS = 2


class Pipes:
    def __init__(self, socket: int, source: int, sink: int, bell: int) -> None:
        """A byte on the `socket` says that the sample's process has ended."""
        import select

        self.source = source
        self.sink = sink
        self.bell = bell
        self.readable, self.writable, self.rung = select.poll(), select.poll(), select.poll()
        self.readable.register(source, select.POLLIN)
        self.writable.register(sink, select.POLLOUT)
        self.rung.register(bell, select.POLLIN)
        for waiting in (self.readable, self.writable, self.rung):
            waiting.register(socket, select.POLLIN)

    def read(self, size: int, awaits_bell: bool) -> bytes:
        """Returns nothing once the sample has ended, and all that it sent has been read."""
        if awaits_bell and not self.readable.poll(0) and self.rung.poll(ROW_MILLISECONDS):
            try:
                os.read(self.bell, size)
            except BlockingIOError:
                pass  # The sample has ended.
        while True:
            ready = self.readable.poll()
            if len(ready) == 1 and ready[0][0] != self.source:
                return b""
            try:
                return os.read(self.source, size)
            except BlockingIOError:
                continue  # The sample can open this end too, and take back what it wrote.

    def write(self, data: bytes | memoryview) -> bool:
        """Returns whether all was written before the sample ended."""
        while True:
            try:
                written = os.write(self.sink, data)
                if written == len(data):
                    return True
                data = memoryview(data)[written:]
            except BlockingIOError:
                if any(descriptor != self.sink for descriptor, _ in self.writable.poll()):
                    return False
