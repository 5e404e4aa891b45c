"""Helpers for a test that has inputs but no outputs. All below the import is copied into each such test."""

from typing import Any


def _like(value: "Any", examples: "list[Any]", is_argument: bool = False) -> "Any":
    """JSON has no tuples, sets or complex numbers. `value` gets back the types that the examples have in its place."""
    kinds = {type(example) for example in examples}
    if isinstance(value, str) and is_argument and kinds and kinds <= {complex, float, int}:
        for number in (complex,) if complex in kinds else (float, complex):
            try:
                return number(value)
            except ValueError:
                continue
    if isinstance(value, dict):
        inner = [item for example in examples if isinstance(example, dict) for item in example.values()]
        return {key: _like(item, inner) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    inner = [item for example in examples if isinstance(example, (list, tuple, set)) for item in example]
    items = [_like(item, inner) for item in value]
    return items if list in kinds else tuple(items) if tuple in kinds else set(items) if set in kinds else items


def _cases(reference: str, name: str, inputs: str, examples: "list[list[Any]]") -> "Any":
    """Yields each input with the reference's output. An input on which the reference raises is no test."""
    import copy
    import json

    names: dict[str, Any] = {"__name__": "reference"}
    exec(reference, names)
    tested = False
    for arguments in [arguments for part in json.loads(inputs) for arguments in part]:
        arguments = [
            _like(value, [row[at] for row in examples if row[at:]], True) for at, value in enumerate(arguments)
        ]
        try:
            expected = names[name](*copy.deepcopy(arguments))
        except (MemoryError, RecursionError):
            raise
        except Exception:
            continue
        tested = True
        yield arguments, expected
    assert tested, "the reference takes none of the inputs"


def _agrees(actual: "Any", expected: "Any", atol: float, unordered: bool) -> bool:
    if unordered:
        return set(actual) == set(expected)
    if type(expected).__name__ == "Match":
        return bool(actual)
    if actual == expected:
        return True
    if isinstance(expected, (list, tuple)) and type(actual) is type(expected) and len(actual) == len(expected):
        return all(_agrees(one, other, atol, False) for one, other in zip(actual, expected))
    if isinstance(expected, float) and isinstance(actual, (int, float)):
        both_nan = actual != actual and expected != expected
        return both_nan or abs(actual - expected) <= (atol or 1e-6) + 1e-7 * abs(expected) < float("inf")
    return False
