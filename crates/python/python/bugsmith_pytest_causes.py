"""Says why a test did not pass, in words that are the same on every machine."""

from __future__ import annotations

import errno
import linecache
import os
import sys

from bugsmith_pytest_report import MAX_MESSAGE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A `conftest.py` may change the current folder later.
ROOT = os.getcwd()
# What stands in a message for each path of this machine.
PLACES = [
    (ROOT + os.sep, ""),
    (ROOT, "."),
    (os.path.dirname(ROOT), "<scratch>"),
    *[(os.path.join(prefix, "lib"), "<python>/lib") for prefix in (sys.prefix, sys.base_prefix)],
    (os.path.dirname(sys.executable), "<python>/bin"),
]

# How Landlock, seccomp and the namespaces say no.
REFUSALS = (errno.EACCES, errno.EPERM, errno.ENOSYS, errno.EROFS, errno.ENETUNREACH)
# The text of these names no value, and so is the same in every run.
STABLE_ERRORS = (AttributeError, ImportError, IndexError, NameError, TypeError, ZeroDivisionError)


def without_paths(text: str) -> str:
    for path, name in PLACES:
        text = text.replace(path, name)
    return text


def in_output(text: str) -> str:
    """The line of pytest's output that says what is wrong."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    marked = [line[1:].strip() for line in lines if line.startswith("E ")]
    errors = [line for line in lines if "error" in line.lower()]
    return without_paths(([""] + lines + errors + marked)[-1])


def of_skip(report: Any) -> str:
    if hasattr(report, "wasxfail"):
        return without_paths(f"expected to fail: {report.wasxfail}".rstrip(": "))
    reason = report.longrepr[-1] if isinstance(report.longrepr, tuple) else report.longrepr
    if reason == "Skipped":
        return "no reason is given"
    return without_paths(str(reason).replace("Skipped: ", "", 1)).partition("\n")[0][:MAX_MESSAGE]


def describe(error: BaseException) -> str:
    try:
        text = without_paths(str(error)).partition("\n")[0][:MAX_MESSAGE]
    except Exception:
        text = ""
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def summarise(error: BaseException, test_file: str) -> str:
    """The error and the test's line. Values are left out, since they hold times and addresses."""
    summary = describe(error) if isinstance(error, STABLE_ERRORS) else type(error).__name__
    entry = error.__traceback__
    while entry and entry.tb_frame.f_code.co_filename != test_file:
        entry = entry.tb_next
    if not entry:
        return summary
    line = linecache.getline(test_file, entry.tb_lineno or 0).strip()[:MAX_MESSAGE]
    return f"{summary}, at line {entry.tb_lineno}: {line}"


def refused_call(error: BaseException | None) -> str | None:
    """The call to which the sandbox said no, if the `error` comes of one."""
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        if isinstance(error, OSError) and (error.errno in REFUSALS or type(error).__name__ == "gaierror"):
            return f"`{last_line(error)}` raised {type(error).__name__}: {error.strerror}"
        error = error.__cause__ or error.__context__
    return None


def last_line(error: BaseException) -> str:
    """The innermost line of its traceback that has a source. Our own modules have none."""
    line = ""
    entry = error.__traceback__
    while entry:
        line = linecache.getline(entry.tb_frame.f_code.co_filename, entry.tb_lineno or 0).strip() or line
        entry = entry.tb_next
    return line[:MAX_MESSAGE]
