"""The conversation between a sample's process and its tests', over a pair of pipes.

One side asks for an operation on something that the other has lent, and waits. The other answers, or
first asks for something itself, as when a sample calls a function that a test has passed to it.

A message is its size in 8 bytes, and then a pickle of plain data alone: the operation, the number of
its object, some names, the roots and the nodes of `bugsmith_values.py`, and the numbers of the values
that are no longer tracked. If all values are plain and none is tracked, they take the place of the
roots, and there are no nodes.
"""

from __future__ import annotations

import _pickle
import _thread
import builtins
from _io import BytesIO

from bugsmith_stand_ins import Loan, stand_in_for
from bugsmith_values import ATOMS, Values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, NoReturn

    from bugsmith_stand_ins import StandIn

# The two operations that are answers.
RETURNED = "returned"
RAISED = "raised"
# The number of the sample's whole program.
WHOLE_PROGRAM = 0
# It takes the place of a message when the tests have ended.
FAREWELL = bytes(8)
# This is what a pipe holds.
CHUNK_BYTES = 1 << 16

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


class NotPlain(Exception):
    pass


class PlainPickler(_pickle.Pickler):
    def reducer_override(self, value: object) -> NoReturn:
        """CPython calls this for all but the exact built-in scalars and containers."""
        raise NotPlain


class PlainUnpickler(_pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        """With nothing to call, a pickle can make only the built-in scalars and containers."""
        raise NotPlain


class Chunks(list):  # type: ignore[type-arg]
    write = list.append


def pickle_plain(value: object) -> list[bytes]:
    chunks = Chunks()
    PlainPickler(chunks, 5).dump(value)
    return chunks


class Link:
    """One side of the conversation. A subclass says how it reads and writes, and what it allows."""

    def __init__(self, sign: int) -> None:
        self.values = Values(sign, self.borrow)
        self.tracks_objects = False
        self.lock = _thread.RLock()
        self.bytes_received = 0

    def read(self, size: int) -> bytes:
        """Returns at least one byte, and at most `size`."""
        raise NotImplementedError

    def write(self, data: bytes) -> None:
        raise NotImplementedError

    def perform(self, number: int, operation: str, names: Sequence[str], operands: Sequence[Any]) -> Any:
        raise NotImplementedError

    def give_up(self, error: BaseException | None) -> NoReturn:
        """Ends the process, after a farewell or a message that makes no sense."""
        raise NotImplementedError

    def use(self, stand_in: StandIn, operation: str, names: tuple[str, ...], operands: Sequence[Any]) -> Any:
        return self.ask(stand_in.__loan__.number, operation, names, operands)

    def borrow(self, number: int, description: list[Any]) -> StandIn:
        return stand_in_for(Loan(number, self.use), description)

    def ask(self, number: int, operation: str, names: tuple[str, ...] = (), operands: Sequence[Any] = ()) -> Any:
        with self.lock:
            self.send(self.pack(operation, number, names, operands))
            return self.serve()

    def serve(self) -> Any:
        """Does what the other side asks for, until it gives an answer."""
        while True:
            operation, number, names, values = self.receive()
            if operation == RETURNED:
                return values[0]
            if operation == RAISED:
                raise values[0]
            try:
                answer = [self.perform(number, operation, names, values)]
                # What only this side's own variables hold need not be tracked any longer.
                del values
                message = self.pack(RETURNED, 0, (), answer)
            except BaseException as error:
                answer = [error]
                message = self.pack(RAISED, 0, (), answer)
            del answer
            self.send(message)

    def pack(self, operation: str, number: int, names: tuple[str, ...], values: Sequence[Any]) -> list[bytes]:
        if not self.tracks_objects or (not self.values.tracked and ATOMS.issuperset(map(type, values))):
            try:
                return pickle_plain((operation, number, names, values, None, None))
            except (NotPlain, RecursionError):
                pass
        roots, nodes = self.values.encode(values)
        if self.tracks_objects:
            unused = self.values.forget_unused()
        else:
            unused = list(self.values.tracked)
            self.values.forget(unused)
        return pickle_plain((operation, number, names, roots, nodes, unused))

    def send(self, chunks: list[bytes]) -> None:
        chunks[0] = sum(map(len, chunks)).to_bytes(8, "little") + chunks[0]
        for chunk in chunks:
            self.write(chunk)

    def receive(self) -> tuple[str, int, Sequence[str], Sequence[Any]]:
        try:
            message = self.receive_bytes()
            if message is None:
                self.give_up(None)
            operation, number, names, values, nodes, unused = PlainUnpickler(message).load()
            if nodes is not None:
                values = self.values.decode(values, nodes)
                self.values.forget(unused)
            if operation in (RETURNED, RAISED):
                (value,) = values
                if operation == RAISED and not issubclass(type(value), BaseException):
                    raise TypeError("only an exception can be raised")
        except Exception as error:
            self.give_up(error)
        return operation, number, names, values

    def receive_bytes(self) -> BytesIO | None:
        """The sides take turns, so what can be read is all of one message."""
        data = self.read(CHUNK_BYTES)
        while len(data) < 8:
            data += self.read(CHUNK_BYTES)
        end = 8 + int.from_bytes(data[:8], "little")
        if end == 8:
            return None

        # Memory is taken as the bytes come, and not for the size that the other side claims.
        message = BytesIO(data)
        size = message.seek(0, 2)
        while size < end:
            size += message.write(self.read(min(end - size, CHUNK_BYTES)))
        if size > end:
            raise ValueError("more than one message has come")
        self.bytes_received += size
        message.seek(8)
        return message
