"""Makes what a project's tests draw at random the same in every run."""

from __future__ import annotations

import os
import random
import sys
from operator import index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SEED_BITS = 128
seed_generator = random.Random.seed
# Tests often mock this.
seed_module = random.seed


class Entropy:
    """Stands in for the system's, from which come `uuid4`, `secrets` and a generator that has no seed."""

    def __init__(self) -> None:
        self.stream = random.Random(0)

    def draw_seed(self) -> int:
        return self.stream.getrandbits(SEED_BITS)

    def urandom(self, size: int) -> bytes:
        size = index(size)
        return self.stream.getrandbits(8 * size).to_bytes(size, "little") if size else b""

    def go_own_way(self) -> None:
        """The children of one process must not all draw the same, and neither the same as it."""
        seed_generator(self.stream, self.draw_seed() + 1)
        seed_module(self.draw_seed())


ENTROPY = Entropy()


def install() -> None:
    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed_generator(self, ENTROPY.draw_seed() if a is None else a, version)

    vars(os)["urandom"] = vars(random)["_urandom"] = ENTROPY.urandom
    random.Random.seed = seed  # type: ignore[method-assign]
    vars(random)["seed"] = vars(random)["_inst"].seed
    os.register_at_fork(after_in_parent=ENTROPY.draw_seed, after_in_child=ENTROPY.go_own_way)


def sow(seed: int, test: str = "") -> None:
    """What a `test` then draws does not depend on the tests before it."""
    # Tests that share a database must not make the same `uuid4`.
    seed_generator(ENTROPY.stream, f"{seed} {test}".encode("utf-8", "replace"))
    seed_module(seed)
    seed_numpy = getattr(sys.modules.get("numpy.random"), "seed", None)
    if seed_numpy:
        seed_numpy(seed)
