"""What a run of a project's tests tells `pytest/report.rs`."""

from __future__ import annotations

from json import dumps
from os import _exit, pwrite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

# The places in the report file, which `report.rs` describes.
CALL_AT = 0
REPORT_AT = 8
RECORDING_AT = 1 << 16

MAX_MESSAGE = 1000


class Report:
    def __init__(self, file: int, nonce: bytes) -> None:
        self.file = file
        self.nonce = nonce
        self.offset = RECORDING_AT

    def begin(self, test: str, number: int) -> None:
        """The `number` says which limit the test gets."""
        pwrite(self.file, number.to_bytes(8, "little"), CALL_AT)
        self.add("began", test)

    def add(self, event: str, content: object) -> None:
        line = dumps({event: content}, ensure_ascii=False) + "\n"
        self.offset += pwrite(self.file, line.encode("utf-8", "replace"), self.offset)

    def end(self, verdict: str, message: str = "") -> NoReturn:
        """`pass` only says that the run came to its end. The nonce is the proof of that."""
        text = "\0".join([verdict, "0", message[:MAX_MESSAGE].replace("\0", " ")])
        pwrite(self.file, self.nonce + text.encode("utf-8", "replace"), REPORT_AT)
        _exit(0)
