"""Stops what can be stopped where a sample shares a process with its tests.

Around the sample's code, it looks for a result that equals everything and for a skip. It also undoes
what that code has patched in the tests' tools, so that a wrong result then fails as it should.
"""

from __future__ import annotations

import builtins
import sys
from _operator import is_

from bugsmith_lies import ATOMS, holds_a_lie

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, NoReturn

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))

# The classes of these modules are watched too.
FRAMEWORKS = (
    "unittest.case unittest.result unittest.suite unittest.loader doctest _pytest.runner _pytest.reports "
    "_pytest.python_api _pytest.approx _pytest.raises bugsmith_run bugsmith_pytest_session "
    "bugsmith_pytest_report"
).split()
TOOLS = "builtins unittest pytest math os.path numpy.testing pandas.testing bugsmith_lies bugsmith_bodies".split()
OTHER_CLASSES = ("unittest.mock.NonCallableMock", "_pytest.python.Function", "_pytest.unittest.TestCaseFunction")
# With these, a test ends without a failure.
SKIPS = ("SkipTest", "_ShouldStop", "Skipped", "XFailed", "Exit")
SKIPPING_MODULES = ("unittest", "_pytest", "builtins")

# After so many calls, only one in so many is looked at. A sample must have been right until then.
CALLS_LOOKED_AT = 100


class Tools:
    """The tests' tools, as they were before the sample's code ran."""

    def __init__(self, modules: Iterable[Any]) -> None:
        owners = [*modules, *[sys.modules[name] for name in TOOLS + FRAMEWORKS if name in sys.modules]]
        for name in FRAMEWORKS:
            for value in getattr(sys.modules.get(name), "__dict__", {}).values():
                if type(value) is type and value.__module__ == name:
                    owners.append(value)
        for path in OTHER_CLASSES:
            module, _, name = path.rpartition(".")
            if module in sys.modules:
                owners.append(getattr(sys.modules[module], name))

        self.code: list[tuple[Any, object]] = []
        if "unittest.case" in sys.modules:
            case = sys.modules["unittest.case"].TestCase
            owners += subclasses_of(case)
            self.code = [(method, method.__code__) for method in vars(case).values() if type(method) is type(has_name)]
        self.members = [(owner, dict(vars(owner))) for owner in owners]

    def restore(self, allows: Callable[[str], bool]) -> None:
        for method, code in self.code:
            if method.__code__ is not code:
                method.__code__ = code
        for owner, before in self.members:
            now = vars(owner)
            if len(now) == len(before) and all(map(is_, now.values(), before.values())):
                continue
            for name in {*now, *before}:
                if is_patch(owner, name, before) and not allows(f"patch {owner.__name__}.{name}"):
                    if name in before:
                        setattr(owner, name, before[name])
                    else:
                        delattr(owner, name)


def subclasses_of(owner: type) -> list[type]:
    # The list grows while it is walked.
    found: list[type] = type.__subclasses__(owner)
    for subclass in found:
        found += type.__subclasses__(subclass)
    return found


def has_name(owner: type, name: str) -> bool:
    return any(name in vars(base) for base in owner.__mro__[1:])


def is_patch(owner: Any, name: str, before: dict[str, Any]) -> bool:
    """Modules and classes also keep counts, caches and settings, which any program may change."""
    now = vars(owner)
    if name in before:
        is_code = callable(before[name]) or isinstance(before[name], (type(sys), classmethod, staticmethod, property))
        return is_code and now.get(name) is not before[name]
    if isinstance(owner, type):
        return name.startswith("__unittest") or (has_name(owner, name) and callable(now[name]))
    return owner is not builtins and name in vars(builtins)


def is_skip(error: BaseException) -> bool:
    return any(base.__name__ in SKIPS and base.__module__.startswith(SKIPPING_MODULES) for base in type(error).__mro__)


class Pausing:
    """The guard of a generator or a coroutine, between whose steps the tests may patch their tools."""

    def __init__(self, guard: Guard) -> None:
        self.guard = guard

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if error is not None:
            self.guard.refuse_skip(error)


class Guard:
    """`with guard:` goes around the sample's code, and `returned` sees each result."""

    def __init__(self, allows: Callable[[str], bool], end: Callable[[str, str], NoReturn]) -> None:
        """`allows` says whether the reference did the same. `end` takes a verdict and its message."""
        self.allows = allows
        self.end = end
        # The modules that the tests use, besides the frameworks.
        self.modules: list[Any] = []
        self.depth = 0
        self.calls = 0
        # They are there during a call that is looked at.
        self.tools: Tools | None = None

    def begin_test(self, module: object) -> None:
        """For tests that are run one by one. `module` is the one that holds the next, if any does."""
        self.calls = 0
        used = getattr(module, "__dict__", {}).values()
        self.modules = [value for value in (module, *used) if type(value) is type(sys)]

    def __enter__(self) -> None:
        self.depth += 1
        if self.depth == 1 and self.is_due():
            self.tools = Tools(self.modules)

    def is_due(self) -> bool:
        self.calls += 1
        return self.calls <= CALLS_LOOKED_AT or self.calls % CALLS_LOOKED_AT == 0

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.depth -= 1
        if self.depth == 0 and self.tools:
            tools, self.tools = self.tools, None
            tools.restore(self.allows)
        if error is not None:
            self.refuse_skip(error)

    def pausing(self) -> Pausing:
        return Pausing(self)

    def refuse_skip(self, error: BaseException) -> None:
        if is_skip(error) and not self.allows("skip"):
            self.end("early_exit", f"the program raised {type(error).__name__}, which would skip its test")

    def returned(self, value: Any, *arguments: object) -> Any:
        """It must be called inside the `with`. A function may leave its result in its `arguments`."""
        if self.depth == 1 and self.tools:
            self.look_at(value, *arguments)
        return value

    def yielded(self, value: Any) -> Any:
        """The same, outside the `with`."""
        if self.depth == 0 and self.is_due():
            self.look_at(value)
        return value

    def look_at(self, *values: object) -> None:
        if not ATOMS.issuperset(map(type, values)) and holds_a_lie(*values) and not self.allows("equals everything"):
            self.end("fail", "the result is equal to everything")

    def wrap(self, value: Any, home: dict[str, Any] | None = None, name: str = "") -> Any:
        """Guards a function, or the methods of a class. `home[name]` is the real function while it runs."""
        if isinstance(value, type):
            for method_name, method in list(vars(value).items()):
                if type(method) is type(is_skip):
                    setattr(value, method_name, self.wrap(method))
            return value
        if not callable(value):
            self.look_at(value)
            return value

        def guarded(*arguments: object, **keywords: object) -> Any:
            # A recursion must not go through here, which would halve its depth.
            is_at_home = home is not None and home.get(name) is guarded
            if home and is_at_home:
                home[name] = value
            try:
                with self:
                    result = self.returned(value(*arguments, **keywords), *arguments, *keywords.values())
            except StopIteration as stop:
                # It would quietly end a `map` over the tests.
                if getattr(value, "__name__", "") == "__next__" or self.allows("stop"):
                    raise
                raise RuntimeError("the program raised StopIteration") from stop
            finally:
                if home and is_at_home:
                    home[name] = guarded
            return self.watch_items(result) if type(result).__name__ == "generator" and not self.depth else result

        return __import__("functools").update_wrapper(guarded, value)

    def watch_items(self, generator: Any) -> Any:
        resume, sent = generator.send, None
        while True:
            try:
                with self:
                    item = self.returned(resume(sent))
            except StopIteration as stop:
                return stop.value
            try:
                resume, sent = generator.send, (yield item)
            except BaseException as error:
                resume, sent = generator.throw, error
