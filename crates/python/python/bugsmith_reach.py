"""Writes down each of a project's functions that runs.

It is saved as `sitecustomize.py`, so that it also runs in each Python that a test starts.
"""

from __future__ import annotations

import os
import sys
import threading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType


def watch_calls(root: str, log_path: str) -> None:
    # A test may replace these with mocks.
    write = os.write
    log = os.open(log_path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    seen = set()

    def trace(frame: FrameType, event: str, argument: object) -> None:
        code = frame.f_code
        if code.co_filename.startswith(root) and code.co_name != "<module>":
            line = f"{code.co_firstlineno} {code.co_filename}\n"
            if line not in seen:
                seen.add(line)
                write(log, line.encode("utf-8", "replace"))

    threading.settrace(trace)
    sys.settrace(trace)


watch_calls(os.environ["BUGSMITH_PROJECT"], os.path.join(os.path.dirname(__file__), "calls"))
