"""Gives `multiprocessing` semaphores that have no name, which is all that a single process needs.

A named one is a file in `/dev/shm`, which all users share and no program may write to. Even a pool
of threads asks for one.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "_multiprocessing"
# This is more than a `sem_t` takes in any C library.
SEMAPHORE_BYTES = 256


def install() -> None:
    """The real module is loaded only when a program uses it, since each makes a fork slower."""
    module = sys.modules[NAME] = type(sys)(NAME)

    def load_and_get(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        del vars(module)["__getattr__"], sys.modules[NAME]
        real = __import__(NAME)
        vars(module).update(vars(real), SemLock=without_names(real.SemLock))
        sys.modules[NAME] = module
        return getattr(module, name)

    vars(module)["__getattr__"] = load_and_get


def without_names(named: Any) -> type:
    import ctypes

    library = ctypes.CDLL(None)
    library.malloc.restype = ctypes.c_void_p

    class SemLock(named):  # type: ignore[misc]
        def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
            address = library.malloc(SEMAPHORE_BYTES)
            if not address:
                raise MemoryError
            library.sem_init(ctypes.c_void_p(address), 0, value)
            # With no name, this takes the semaphore at the address as it is.
            return cls._rebuild(address, kind, maxvalue, None)

    return SemLock
