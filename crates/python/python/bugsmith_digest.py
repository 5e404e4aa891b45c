"""Hashes a plain value as it would travel, so that equal bytes need not be read or even sent.

A sample can give the digest of the expected value only if it knows that value.
"""

from __future__ import annotations

import builtins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# The operation of an answer after which the sample goes on to its next input.
ANSWERED_AHEAD = "ahead"
# A value is *large* if its pickle has more bytes.
MAX_SMALL_BYTES = 1 << 14

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


class NotPlain(Exception):
    pass


def plain_pickler() -> Any:
    """A class of pickler that takes only the exact built-in scalars and containers."""
    # Most servers never need it, and it would make their forks slower.
    import _pickle

    class PlainPickler(_pickle.Pickler):
        def reducer_override(self, value: object) -> NoReturn:
            raise NotPlain

    return PlainPickler


def digest_of_small(pickle: bytes) -> int:
    return hash((0, pickle))


class Digester:
    def __init__(self) -> None:
        self.pickler_class = plain_pickler()
        self.renew_pickler()
        self.digest = 0
        self.size = 0
        self.last_chunk = b""

    def renew_pickler(self) -> None:
        self.pickler = self.pickler_class(self, 5)
        # Without a memo, the bytes do not depend on which equal parts are one object.
        self.pickler.fast = True

    def write(self, chunk: bytes) -> None:
        self.digest = hash((self.digest, bytes(chunk)))
        self.size += len(chunk)
        self.last_chunk = chunk

    def take(self, value: object) -> bool:
        """Returns whether the value is plain. If it is also small, `last_chunk` is its whole message."""
        self.digest = self.size = 0
        try:
            self.pickler.dump((ANSWERED_AHEAD, 0, (), (value,), None, None))
        except (NotPlain, RecursionError, ValueError):
            # It has been left in the middle of a value.
            self.renew_pickler()
            return False
        return True

    def was_large(self) -> bool:
        return self.size > MAX_SMALL_BYTES
