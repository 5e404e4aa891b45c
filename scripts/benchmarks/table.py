"""The table of docs/speed.md."""

from __future__ import annotations

import statistics
from dataclasses import dataclass, field

HEADER = """\
| Work | Peer | The peer's time | bugsmith's time | Times as fast | Memory | Benchmark |
| --- | --- | ---: | ---: | ---: | ---: | --- |"""


@dataclass
class Result:
    work: str
    # The seconds of each run.
    ours: list[float]
    peer: str = ""
    theirs: list[float] = field(default_factory=list)
    megabytes: float = 0

    def as_row(self, benchmark: str) -> str:
        ratio = rounded(statistics.median(self.theirs) / statistics.median(self.ours), 2) if self.theirs else ""
        memory = f"{self.megabytes:.0f} MB" if self.megabytes else ""
        cells = [self.work, self.peer, describe(self.theirs), describe(self.ours), ratio, memory, f"`{benchmark}`"]
        return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells)


def describe(seconds: list[float]) -> str:
    """The median with its range, such as `1.16 s (1.09 to 1.31)`."""
    if not seconds:
        return ""
    unit, scale = ("s", 1) if statistics.median(seconds) >= 0.5 else ("ms", 1000)
    median, low, high = (rounded(pick(seconds) * scale, 3) for pick in (statistics.median, min, max))
    return f"{median} {unit} ({low} to {high})" if len(seconds) > 1 else f"{median} {unit} (one run)"


def rounded(number: float, digits: int) -> str:
    return f"{number:.{max(digits - len(str(int(number))), 0)}f}"
