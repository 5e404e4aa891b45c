"""Tests that are inputs without outputs. All below the declarations is copied into each such test.

Each test gives these names its own values instead. `function_tests.rs` in `python` says what we
call. Any other harness calls the test's `check`. Nothing calls `_record`, which rows hold all the same.
"""

from collections.abc import Callable
from typing import Any

# The reference program, and the name of its function.
_REFERENCE: str = ""
_NAME: str = ""
# A JSON list of two: the base inputs and the plus inputs.
_INPUTS: str = "[[], []]"
# The source of a list that holds the arguments of the problem's own assertions.
_EXAMPLES: str = "[]"
# How far a float may be off.
_TOLERANCE: float = 0.0
# It is given the actual value, the expected one, and the arguments.
_agrees: Callable[..., bool] = bool


_PLUS_PARTS = 4
# A larger value is not recorded, but computed again for each program.
_MAX_VALUE_BYTES = 1 << 19
_MAX_VALUE_ITEMS = 1 << 15


def _like(value: "Any", examples: "list[Any]", is_argument: bool = False) -> "Any":
    """JSON has no tuples, sets or complex numbers. `value` gets back the examples' types."""
    if not examples:
        return value
    kinds = {type(example) for example in examples}
    if isinstance(value, str) and is_argument and kinds <= {complex, float, int}:
        for number in (complex,) if complex in kinds else (float, complex):
            try:
                return number(value)
            except ValueError:
                continue
    if isinstance(value, dict):
        inner = [item for one in examples if isinstance(one, dict) for item in one.values()]
        return {key: _like(item, inner) for key, item in value.items()}
    if not isinstance(value, list):
        return value

    inner = [item for one in examples if isinstance(one, (list, tuple, set)) for item in one]
    items = [_like(item, inner) for item in value]
    if list in kinds:
        return items
    if tuple in kinds:
        return tuple(items)
    return set(items) if set in kinds else items


def _reference_names() -> "dict[str, Any]":
    names: dict[str, Any] = {"__name__": "reference"}
    exec(_REFERENCE, names)
    return names


def _cases(part: "int | None" = None, watch: "Any" = None) -> "Any":
    """Yields the arguments and the expected value of each input in one part, or in all of them."""
    import json
    import marshal

    base, plus = json.loads(_INPUTS)
    if part is None:
        inputs = base + plus
    else:
        inputs = plus[part - 1 :: _PLUS_PARTS] if part else base

    names = _reference_names()
    reference = watch(names[_NAME]) if watch else names[_NAME]
    examples = eval(_EXAMPLES, names)
    has_yielded = False
    for values in inputs:
        arguments = []
        for place, value in enumerate(values):
            arguments.append(_like(value, [row[place] for row in examples if row[place:]], True))
        try:
            # The reference gets a copy, since it may change its arguments.
            expected = reference(*marshal.loads(marshal.dumps(arguments)))
        except (MemoryError, RecursionError, ImportError, OSError):
            raise
        except Exception:
            continue  # An input that the reference refuses is no test.
        has_yielded = True
        yield arguments, expected
    assert has_yielded or part is not None, "the reference takes none of the inputs"


def _record(watch: "Any", part: int) -> bytes:
    import marshal

    cases = [(arguments, _packed(expected)) for arguments, expected in _cases(part, watch)]
    return marshal.dumps(cases) if cases else b""


def _packed(value: "Any") -> "bytes | int | None":
    """A value's bytes, the hash of a long text, or None for a value that cannot be recorded."""
    import marshal

    if type(value) is str and len(value) > _MAX_VALUE_ITEMS:
        return hash(value)
    try:
        if type(value) in (list, tuple, set, dict) and len(value) > _MAX_VALUE_ITEMS:
            return None
        packed = marshal.dumps(value)
    except (ValueError, MemoryError):
        return None
    # Whatever has a buffer, such as an array, would come back as plain bytes.
    is_faithful = len(packed) <= _MAX_VALUE_BYTES and _same_types(marshal.loads(packed), value)
    return packed if is_faithful else None


def _same_types(copy: "Any", value: "Any") -> bool:
    if type(copy) is not type(value):
        return False
    if type(value) is dict:
        return _same_types(list(copy.values()), list(value.values()))
    if type(value) in (list, tuple):
        # Going through the types in C first spares most lists the slow way.
        kinds = set(map(type, copy))
        return not kinds & {bytes, list, tuple, dict} or all(map(_same_types, copy, value))
    return True


def _replay(candidate: "Any", recording: bytes) -> None:
    import marshal

    reference = None
    for arguments, packed in marshal.loads(recording):
        if type(packed) is bytes:
            actual = candidate(*arguments)
            expected = marshal.loads(packed)
        else:
            untouched = marshal.dumps(arguments)
            actual = candidate(*arguments)
            if type(actual) is str and hash(actual) == packed:
                continue
            reference = reference or _reference_names()[_NAME]
            expected = reference(*marshal.loads(untouched))
        assert _agrees(actual, expected, *arguments)
        # Large values must not wait in memory for the next ones.
        del actual, expected


def _is_close(actual: "Any", expected: "Any", *arguments: "Any") -> bool:
    if type(expected).__name__ == "Match":
        return bool(actual)
    if actual == expected:
        return True
    if isinstance(expected, (list, tuple)):
        has_same_shape = type(actual) is type(expected) and len(actual) == len(expected)
        return has_same_shape and all(map(_is_close, actual, expected))
    if isinstance(expected, float) and isinstance(actual, (int, float)):
        both_are_nan = actual != actual and expected != expected
        allowed = _TOLERANCE + 1e-7 * abs(expected)
        return both_are_nan or abs(actual - expected) <= allowed < float("inf")
    return False


def _has_same_items(actual: "Any", expected: "Any", *arguments: "Any") -> bool:
    return set(actual) == set(expected)


def _has_same_truth(actual: "Any", expected: "Any", *arguments: "Any") -> bool:
    """For a reference that returns a match or None where a program may return True or False."""
    return not actual if expected is None else _is_close(actual, expected)
