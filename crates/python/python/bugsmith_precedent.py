"""What a problem's reference did under its tests, which a sample may then do too.

Some *deeds* would let a sample decide its own verdict, and yet some problems ask for them. One is to
return an object whose own method is given the expected value.
"""

from __future__ import annotations

import builtins

# The first byte of a request's precedent, by the variants of `Precedent` in `function_tests.rs`.
LEARNED_NOW = b"L"
UNKNOWN = b"U"
# `function_tests.rs` has this too.
CHANGED_ARGUMENT = b"changed an argument"

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


class Precedent:
    def __init__(self, stored: bytes) -> None:
        # Whether the program is the reference itself.
        self.is_learning = stored[:1] == LEARNED_NOW
        # Whether the problem has no reference that passes.
        self.is_unknown = stored[:1] == UNKNOWN
        self.deeds = set(stored[1:].decode().splitlines())
        # The tests may go on to compute the expected value from such an argument.
        self.has_changed_argument = False

    def allows(self, deed: str, if_unknown: bool = False) -> bool:
        if self.is_learning:
            self.deeds.add(deed)
        return if_unknown if self.is_unknown else deed in self.deeds

    def check_result(self, result: object) -> None:
        """A `check` may tell its verdict by what it returns, such as a list of the failures."""
        truth = "true" if result else "false"
        if not self.allows(f"check is {truth}", if_unknown=True):
            raise AssertionError(f"check() returned a {truth} value, which it does not for the reference")

    def to_bytes(self) -> bytes:
        """The recording of a run: the reference's deeds, or what a sample's pass is in doubt for."""
        if not self.is_learning:
            return CHANGED_ARGUMENT if self.has_changed_argument else b""
        return "\n".join(sorted(self.deeds)).encode("utf-8", "replace")


def harmless(stop: BaseException) -> Exception:
    """Stands for a `StopIteration` that left a call, which would quietly end a `map` over the tests."""
    error: Exception = type("StopIteration", (Exception,), {})(*stop.args)
    return error
