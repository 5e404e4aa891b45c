"""Makes Hypothesis try the same examples in every run, whatever the mutant and the machine's load."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Where Hypothesis keeps the settings of a test. Its own plugin changes them there too.
SETTINGS = "_hypothesis_internal_use_settings"
# These only make a failure easier to read, and take most of its time.
SKIPPED_PHASES = ("shrink", "explain")


class Hypothesis:
    """A process has one."""

    def __init__(self) -> None:
        self.module: Any = None

    def warm_up(self) -> None:
        """Has it make its tables of Unicode once, which each child would otherwise do."""
        if self.take_over():
            self.module.strategies.text().validate()

    def prepare(self, item: Any, seed: int) -> bool:
        """Returns whether the test is one of Hypothesis."""
        if not self.take_over():
            return False
        vars(self.module.core)["global_force_seed"] = seed

        test = getattr(item, "obj", None)
        test = getattr(test, "__func__", test)
        settings = getattr(test, SETTINGS, None)
        if not isinstance(settings, self.module.settings):
            return False
        phases = [phase for phase in settings.phases if phase.name not in SKIPPED_PHASES]
        setattr(test, SETTINGS, self.module.settings(settings, phases=phases, report_multiple_bugs=False))
        return True

    def take_over(self) -> bool:
        """Returns whether the tests have imported it."""
        if not self.module and "hypothesis" in sys.modules and "hypothesis.core" in sys.modules:
            self.module = sys.modules["hypothesis"]
            ignore_the_clock(self.module)
            ignore_the_sources()
        return bool(self.module)


HYPOTHESIS = Hypothesis()


def ignore_the_clock(hypothesis: Any) -> None:
    """This changes the class, since a test's own settings and a project's profile win over any default."""
    settings = hypothesis.settings
    deadline = vars(settings)["deadline"]
    suppressed = vars(settings)["suppress_health_check"]

    def with_slowness(own: object) -> tuple[object, ...]:
        return (*suppressed.__get__(own, settings), hypothesis.HealthCheck.too_slow)

    type.__setattr__(settings, "deadline", property(lambda own: None, deadline.__set__))
    type.__setattr__(settings, "suppress_health_check", property(with_slowness, suppressed.__set__))


def ignore_the_sources() -> None:
    """Newer versions also try the constants in the project's files. A mutant would then meet examples on
    which the unchanged code has never been tried."""
    providers = sys.modules.get("hypothesis.internal.conjecture.providers")
    if providers and hasattr(providers, "_local_constants"):
        vars(providers)["_get_local_constants"] = lambda: vars(providers)["_local_constants"]
