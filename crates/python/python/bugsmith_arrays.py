"""How numpy's scalars and arrays travel. It imports numpy only when one comes."""

from __future__ import annotations

import builtins

from bugsmith_kind import Kind, standard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from bugsmith_kind import Classes, Parts

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))

# The kinds of `dtype` that have no fields.
NUMPY_KINDS = "biufcSUmMO"


def take_ndarray(array: Any) -> Parts:
    content = list(array.flat) if array.dtype.hasobject else [array.tobytes()]
    return [array.dtype.str, " ".join(map(str, array.shape)), *content]


def make_ndarray(parts: Parts, _: Classes) -> Any:
    return standard("numpy.zeros")([int(size) for size in parts[1].split()], str(parts[0]))


def fill_ndarray(array: Any, parts: Parts) -> None:
    if array.dtype.hasobject:
        for index, item in zip(standard("numpy.ndindex")(array.shape), parts[2:]):
            array[index] = item
    elif array.size:
        array[...] = standard("numpy.frombuffer")(bytes(parts[2]), array.dtype).reshape(array.shape)


def take_array_view(view: Any) -> Parts:
    offset = view.__array_interface__["data"][0] - view.base.__array_interface__["data"][0]
    return [view.base, view.dtype.str, view.shape, offset, view.strides, view.flags.writeable]


def make_array_view(parts: Parts, _: Classes) -> Any:
    base, dtype, shape, offset, strides, is_writable = parts
    ndarray, dtype = standard("numpy.ndarray"), standard("numpy.dtype")(str(dtype))
    # An array of objects holds addresses.
    if type(base) is not ndarray or base.dtype.hasobject or dtype.hasobject:
        raise TypeError("only an array of numbers can have a view")
    view = ndarray(shape, dtype, base, offset, strides)
    view.flags.writeable = bool(is_writable)
    return view


def is_simple_view(array: Any) -> bool:
    base = array.base
    is_of_array = type(base) is type(array) and type(base).__name__ == "ndarray" and base.flags.c_contiguous
    return is_of_array and array.size > 0 and not base.dtype.hasobject and base.dtype.kind in NUMPY_KINDS


ARRAY_VIEW = Kind("array view", take_array_view, make_array_view)
SCALAR = Kind(
    "numpy.generic",
    lambda value: [value.dtype.str, value.tobytes()],
    lambda parts, _: standard("numpy.frombuffer")(bytes(parts[1]), str(parts[0]))[0],
)
ARRAY = Kind("numpy.ndarray", take_ndarray, make_ndarray, fill_ndarray)
