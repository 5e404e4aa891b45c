"""Runs tests that are written as `test_*` functions or as classes. `named_tests.rs` copies this into a test."""

from typing import Any


def _run_named_tests(candidate: "Any", tests: "list[Any]") -> None:
    """Raises what the first failing test raised."""
    import inspect
    import unittest

    errors: list[Any] = []

    class Result(unittest.TestResult):
        def addError(self, test: "Any", err: "Any") -> None:
            errors.append(err[1])
            self.stop()

        addFailure = addError

        def addSubTest(self, test: "Any", subtest: "Any", err: "Any") -> None:
            if err:
                self.addError(test, err)

    def call(function: "Any") -> None:
        parameters = inspect.signature(function).parameters.values()
        needed = [parameter.name for parameter in parameters if parameter.default is parameter.empty]
        returned = function(candidate) if needed == ["candidate"] else function()
        if inspect.iscoroutine(returned):
            __import__("asyncio").run(returned)

    def case_of(function: "Any", owner: "Any" = None) -> "Any":
        def hook(name: str) -> "Any":
            return lambda: getattr(owner, name)() if hasattr(owner, name) else None

        return unittest.FunctionTestCase(lambda: call(function), hook("setup_method"), hook("teardown_method"))

    suite = unittest.TestSuite()
    for test in tests:
        if not isinstance(test, type):
            suite.addTest(case_of(test))
        elif issubclass(test, unittest.TestCase):
            suite.addTest(unittest.defaultTestLoader.loadTestsFromTestCase(test))
        elif test.__name__.startswith("Test"):
            for name in [name for name in dir(test) if name.startswith("test")]:
                owner = test()
                suite.addTest(case_of(getattr(owner, name), owner))

    result = Result()
    suite.run(result)
    if errors:
        raise errors[0]
    assert not result.unexpectedSuccesses, "a test that is expected to fail has passed"
    # A program could otherwise pass by raising `SkipTest`.
    assert result.testsRun > len(result.skipped), "no test has run"
