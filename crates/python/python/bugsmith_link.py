"""The conversation between a sample's process and its tests', over a pair of pipes.

One side asks for an operation on something that the other has lent, and waits. The other answers, or
first asks for something itself, as when a sample calls a function that a test has passed to it.

A message is its size in 8 bytes, and then a pickle of plain data alone: the operation, the number of
its object, some names, the roots and the nodes of `bugsmith_values.py`, and the numbers of the values
that are no longer tracked. If all values are plain and none is tracked, they take the place of the
roots, and there are no nodes.
"""

from __future__ import annotations

import _thread
import builtins

from bugsmith_digest import NotPlain, plain_pickler
from bugsmith_stand_ins import Loan, stand_in_for
from bugsmith_values import ATOMS, Values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, NoReturn

    from bugsmith_stand_ins import StandIn

    # An operation, the number of its object, some names, and the values.
    Message = tuple[str, int, Sequence[str], Sequence[Any]]

# The operations that are answers.
RETURNED = "returned"
RAISED = "raised"
# This is quicker for the errors of most wrong programs. The number says which, and the values are its arguments.
RAISED_USUAL = "raised usual"
USUAL_ERRORS = (TypeError, ValueError, IndexError, KeyError, NameError, AttributeError, UnboundLocalError)
# The number of the sample's whole program.
WHOLE_PROGRAM = 0
# This is what a pipe holds.
CHUNK_BYTES = 1 << 16

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


PlainPickler = plain_pickler()


class Chunks(list):  # type: ignore[type-arg]
    write = list.append


class Link:
    """One side of the conversation. A subclass says how it reads and writes, and what it allows."""

    # How much is read before a message's size is known.
    first_bytes = CHUNK_BYTES

    def __init__(self, sign: int) -> None:
        self.values = Values(sign, self.borrow, self.choose_method)
        self.tracks_objects = False
        self.lock = _thread.RLock()
        # What has been read, and where its next message starts.
        self.unread = b""
        self.start = 0
        self.chunks = Chunks()
        self.pickler = PlainPickler(self.chunks, 5)

    def read(self, size: int) -> bytes:
        """Returns at least one byte, and at most `size`."""
        raise NotImplementedError

    def write(self, data: bytes) -> None:
        raise NotImplementedError

    def parse(self, message: bytes) -> Any:
        raise NotImplementedError

    def perform(self, number: int, operation: str, names: Sequence[str], operands: Sequence[Any]) -> Any:
        raise NotImplementedError

    def give_up(self, error: Exception) -> NoReturn:
        """Ends the process, after a message that makes no sense."""
        raise NotImplementedError

    def use(self, stand_in: StandIn, operation: str, names: tuple[str, ...], operands: Sequence[Any]) -> Any:
        return self.ask(stand_in.__loan__.number, operation, names, operands)

    def choose_method(
        self, stand_in: StandIn, name: str, call_base: Callable[[], Any], call_own: Callable[[], Any], asks: bool
    ) -> Any:
        return call_base() if self.values.is_busy else call_own()

    def borrow(self, number: int, description: list[Any]) -> StandIn:
        return stand_in_for(Loan(number, self.use), description)

    def ask(self, number: int, operation: str, names: tuple[str, ...] = (), operands: Sequence[Any] = ()) -> Any:
        with self.lock:
            self.send(self.pack(operation, number, names, operands))
            return self.serve()

    def serve(self, message: Message | None = None) -> Any:
        """Does what the other side asks for, until it gives an answer. Its first `message` may have come."""
        while True:
            operation, number, names, values = message or self.unpack(self.receive())
            message = None
            if operation == RETURNED:
                return values[0]
            if operation == RAISED:
                raise values[0]
            try:
                answer = [self.perform(number, operation, names, values)]
                # What only this side's own variables hold need not be tracked any longer.
                del values
                reply = self.pack(RETURNED, 0, (), answer)
            except BaseException as error:
                answer = [error]
                if type(error) in USUAL_ERRORS and not (error.__cause__ or vars(error)):
                    reply = self.pack(RAISED_USUAL, USUAL_ERRORS.index(type(error)), (), error.args)
                else:
                    reply = self.pack(RAISED, 0, (), answer)
            del answer
            self.send(reply)

    def pack(self, operation: str, number: int, names: tuple[str, ...], values: Sequence[Any]) -> list[bytes]:
        if not self.tracks_objects or (not self.values.tracked and ATOMS.issuperset(map(type, values))):
            try:
                return self.frame((operation, number, names, values, None, None))
            except (NotPlain, RecursionError):
                pass
        self.values.is_busy = True
        try:
            roots, nodes = self.values.encode(values)
        finally:
            self.values.is_busy = False
        if self.tracks_objects:
            unused = self.values.forget_unused()
        else:
            unused = list(self.values.tracked)
            self.values.forget(unused)
        return self.frame((operation, number, names, roots, nodes, unused))

    def frame(self, message: object) -> list[bytes]:
        chunks = self.chunks
        try:
            self.pickler.dump(message)
            chunks[0] = sum(map(len, chunks)).to_bytes(8, "little") + chunks[0]
            return chunks[:]
        finally:
            if len(chunks) > 1:
                # Its table has grown large, and would be slow to clear each time.
                self.pickler = PlainPickler(chunks, 5)
            # Either would keep the values alive.
            self.pickler.clear_memo()
            chunks.clear()

    def send(self, chunks: list[bytes]) -> None:
        for chunk in chunks:
            self.write(chunk)

    def unpack(self, message: bytes) -> Message:
        try:
            operation, number, names, values, nodes, unused = self.parse(message)
            if nodes is not None:
                self.values.is_busy = True
                values = self.values.decode(values, nodes)
                self.values.is_busy = False
                self.values.forget(unused)
            if operation == RAISED_USUAL:
                return RAISED, 0, (), [USUAL_ERRORS[number](*values)]
            if operation in (RETURNED, RAISED):
                (value,) = values
                if operation == RAISED and not issubclass(type(value), BaseException):
                    raise TypeError("only an exception can be raised")
        except Exception as error:
            self.give_up(error)
        return operation, number, names, values

    def receive(self) -> bytes:
        """The next message, without its size."""
        data, start = self.unread, self.start + 8
        while len(data) < start:
            data, start = data[start - 8 :] + self.read(self.first_bytes), 8
        end = start + int.from_bytes(data[start - 8 : start], "little")
        if end <= len(data):
            self.unread, self.start = data, end
            return data[start:end]

        self.unread, self.start = b"", 0
        try:
            # Memory is taken as the bytes come, and not for the size that the other side claims.
            chunks = [data[start:]]
            missing = end - len(data)
            while missing:
                chunks.append(self.read(min(missing, CHUNK_BYTES)))
                missing -= len(chunks[-1])
            return b"".join(chunks)
        except MemoryError as error:
            self.give_up(error)
