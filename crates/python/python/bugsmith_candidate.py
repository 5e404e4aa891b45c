"""The sample's side of an isolated run. It holds the program, and does what the examiner asks.

Nothing here is trusted, since the program can change all of it.
"""

from __future__ import annotations

import builtins
import marshal
import os
import sys
from _pickle import loads
from os import _exit, read, write

from bugsmith_digest import Digester
from bugsmith_kinds import shape_of
from bugsmith_link import CHUNK_BYTES, WHOLE_PROGRAM, Link
from bugsmith_run import look_up, new_module
from bugsmith_stand_ins import perform
from bugsmith_values import ATOMS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, NoReturn

# What an object with a comparison of its own may be equal to, such as a sorted list or a number of sympy.
PLAIN_TYPES = (dict, set, list, tuple, int, float, complex, str)

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


class Candidate(Link):
    # A larger buffer would make each child grow its heap.
    first_bytes = 448

    def __init__(self, source: int, sink: int, bell: int) -> None:
        super().__init__(-1)
        self.source = source
        self.sink = sink
        self.bell = bell
        self.must_ring = False
        self.code: Any = None
        self.digester = Digester()
        # The calls that are made in a row, and the last result if it is large.
        self.inputs: Sequence[Any] = ()
        self.large_result: object = None
        self.entry: Any = None
        # As in human-eval, the program is not `__main__`, so a demonstration under a main guard does not run.
        self.names = new_module("program")

    def read(self, size: int) -> bytes:
        return read(self.source, size) or _exit(1)

    def write(self, data: bytes) -> None:
        written = write(self.sink, data)
        while written < len(data):
            written += write(self.sink, memoryview(data)[written:])

    def send(self, chunks: list[bytes]) -> None:
        super().send(chunks)
        if self.must_ring:
            self.must_ring = False
            write(self.bell, b"!")

    def parse(self, message: bytes) -> Any:
        # What the examiner sends can be trusted.
        return loads(message)

    def give_up(self, error: Exception) -> NoReturn:
        if isinstance(error, MemoryError):
            raise error
        _exit(1)

    def perform(self, number: int, operation: str, names: Sequence[str], operands: Sequence[Any]) -> Any:
        if number == WHOLE_PROGRAM:
            return getattr(self, operation)(*operands)
        value = self.values.lent[number]
        if operation == "__call__" and not names:
            return value(*operands)
        if operation == "plain":
            return plain_equal_of(value)
        if operation == "next items":
            return next_items(value, operands[0])
        return perform(value, operation, names, operands)

    def load(self, entry_point: str, asked: Sequence[str], classes: dict[str, Any], tracks_objects: bool) -> Any:
        """Runs the program. Returns which of the `classes` it has, and its functions among the entry point and
        the `asked` names."""
        exec(self.code, self.names)
        for name, (shape, fields) in classes.items():
            if isinstance(self.names.get(name), type) and shape_of(self.names[name]) == shape:
                self.values.classes[name] = self.names[name]
                self.values.reference_fields[name] = fields

        self.entry = look_up(entry_point, self.names)
        self.values.own_classes = [*asked, entry_point]
        functions = []
        for value in (self.entry, *map(self.names.get, asked)):
            functions.append(self.lend_function(value))
        self.tracks_objects = tracks_objects
        return tuple(self.values.classes), tuple(functions)

    def lend_function(self, value: Any) -> tuple[int, str, str | None] | None:
        """This is quicker than a stand-in, which nearly no entry point needs."""
        if type(value) not in (type(look_up), type(self.load)) or getattr(value, "__dict__", None):
            return None
        number = self.values.new_number()
        self.values.lent[number] = value
        return number, value.__name__, value.__doc__

    def get(self, name: str | None) -> Any:
        """One of the program's names in a tuple that is empty if it has none, or else its entry point."""
        if name is None:
            return (self.entry,)
        return (self.names[name],) if name in self.names else ()

    def call_in_a_row(self, first: int, inputs: Any) -> tuple[bool, object]:
        """Answers from the `first` input on, as `bugsmith_rows.py` describes. Returns whether the last result is
        large, and that result or else its digest. The `inputs` are a script, or a list of marshalled arguments."""
        inputs = self.inputs = eval(marshal.loads(inputs), {}) if type(inputs) is bytes else inputs or self.inputs
        digester = self.digester
        self.large_result = None
        self.must_ring = True
        unrung_bytes = 0
        for index in range(first, len(inputs)):
            call = inputs[index]
            arguments, keywords = (marshal.loads(call), {}) if type(call) is bytes else call
            result = self.entry(*arguments, **keywords)
            if not digester.take(result):
                break
            if digester.was_large():
                self.large_result = result
                return True, digester.digest
            if index + 1 < len(inputs):
                self.write(digester.size.to_bytes(8, "little") + digester.last_chunk)
                unrung_bytes += digester.size
            if unrung_bytes > CHUNK_BYTES // 2:
                unrung_bytes = 0
                write(self.bell, b"!")
        return False, result

    def get_large_result(self) -> object:
        result, self.large_result = self.large_result, None
        return result

    def adopt(self, name: str, value: Any) -> None:
        """Follows a change that the tests have made to their surroundings."""
        if name == "folder":
            os.chdir(value)
        elif name == "environment":
            os.environ.clear()
            os.environ.update(value)
        elif name == "recursion limit":
            sys.setrecursionlimit(value)
        else:
            setattr(sys, name, value if value is not None else getattr(sys, f"__{name}__"))


def plain_equal_of(value: Any) -> tuple[object, ...]:
    """A plain value to which this one is equal, in a tuple that is empty if there is none."""
    owner: Any = type(value)
    if owner.__eq__ is object.__eq__ or hasattr(owner, "__next__"):
        return ()
    for convert in (*PLAIN_TYPES, as_fraction, with_fixed_zone):
        try:
            plain = convert(value)
            if value == plain:
                return (plain,)
        except Exception:
            continue
    return ()


def as_fraction(number: Any) -> object:
    return __import__("fractions").Fraction(int(number.numerator), int(number.denominator))


def with_fixed_zone(moment: Any) -> object:
    return moment.replace(tzinfo=__import__("datetime").timezone(moment.utcoffset(), moment.tzname()))


def next_items(iterator: Any, count: int) -> tuple[tuple[object, ...], BaseException | None]:
    """Up to `count` items, and the exception that has ended them."""
    items: list[object] = []
    try:
        while len(items) < count:
            item = next(iterator)
            items.append(item)
            # The iterator may change this item to make the next.
            if not ATOMS.issuperset(map(type, item if type(item) is tuple else [item])):
                break
    except BaseException as error:
        return tuple(items), error
    return tuple(items), None
