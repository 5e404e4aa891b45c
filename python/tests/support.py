"""Samples of the tutorial's first instance, and a look at the processes that a scorer starts."""

import os
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LONGEST_WAIT_SECONDS = 60


def sample(completion):
    return {"instance_id": "buggyTutorial/0/e3784acb-59187f435af7", "mode": "clean", "completion": completion}


RIGHT = sample("\n    return total - discount")
WRONG = sample("\n    return total")
# No proof ends it before its limit.
ENDLESS = sample("\n    for _ in range(10**12):\n        pass")


def returning(number):
    """A sample whose result shows this number as its actual value."""
    return sample(f"\n    return {number + 0.5}")


def numbers_in(results):
    return [int(float(result.failing_test.actual)) for result in results]


def living_parents():
    """The parent of each process that has not ended."""
    parents = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, parent = path.read_text().rpartition(")")[2].split()[:2]
        except (OSError, ValueError):
            continue
        if state != "Z":
            parents[int(path.parent.name)] = int(parent)
    return parents


def generations(pid=None):
    """The living children of a process, then their children, and so on. By default it is this process."""
    parents = living_parents()
    found = [{pid or os.getpid()}]
    while found[-1]:
        found.append({child for child, parent in parents.items() if parent in found[-1]})
    return found[1:-1]


def wait_until(condition):
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def has_been_busy(pid):
    """Whether a process has had a tenth of a second of CPU time, which no reference here takes."""
    try:
        user_ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11]
    except (OSError, IndexError):
        return False
    return int(user_ticks) >= os.sysconf("SC_CLK_TCK") / 10


def wait_for_a_running_program(pid=None):
    """Returns all that the process has started: the command, its servers, a program of one of those, and its tests."""
    wait_until(lambda: any(has_been_busy(child) for children in generations(pid)[2:3] for child in children))
    return set().union(*generations(pid))


def wait_for_the_end_of(pids):
    wait_until(lambda: not pids & living_parents().keys())
