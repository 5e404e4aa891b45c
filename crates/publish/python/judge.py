"""Judges a program against one row of this data set: `passes(row, program)`.

THIS CONFINES NOTHING. The program runs as you do, with your files and your network. Run code that you
do not trust in a container or a virtual machine.

A function shares its process with its tests. A guard refuses a result that is equal to everything, a
skip and a patched test framework, but a program that searches its process can still cheat. For a
reward, use `bugsmith score`, which keeps the tests in another process.
"""

from __future__ import annotations

import json
import math
import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

# Python's start and its imports are not the program's time.
START_SECONDS = 1.0
# Where the reference itself is slow on this machine, a program gets so many times its time.
FUNCTION_FACTOR = 4
CONTEST_FACTOR = 2
REFERENCE_SECONDS = 60.0
# How far a decimal may be off where the statement does not say.
UNSTATED_ERROR = 1e-6

# The rows were proved with a deep stack, integers of any length, and a fixed seed.
SET_UP = """
import random, sys
try:
    import resource
    resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))
    resource.setrlimit(resource.RLIMIT_STACK, (1 << 30, resource.getrlimit(resource.RLIMIT_STACK)[1]))
except (ImportError, ValueError, OSError):
    pass
getattr(sys, "set_int_max_str_digits", id)(0)
random.seed(0)
"""
RUN_CONTEST = SET_UP + "import runpy; runpy.run_path('program.py', run_name='__main__')"
# The file with the secret name shows that the tests came to their end, and that no `exit` cut them off.
# The other shows that the guard has stepped in.
RUN_FUNCTION = f"""{SET_UP}
import builtins, os
entry_point, secret, guard_mark = sys.argv.pop(1), sys.argv.pop(1), sys.argv.pop(1)

def code_in(name):
    return compile(open("../" + name, "rb").read().decode(), name, "exec")

for name in ("bugsmith_lies", "bugsmith_guard", "bugsmith_bodies"):
    sys.modules[name] = module = type(sys)(name)
    exec(code_in(name + ".py"), vars(module))
from bugsmith_bodies import call_check, load_tests
from bugsmith_guard import Guard

def allows(deed):
    if guard_mark:
        open(guard_mark, "w").close()
    return not guard_mark

code, tests = code_in("program.py"), code_in("check.py")
for name in {{"unittest"}} & set(tests.co_names):
    __import__(name)
guard = Guard(allows, lambda verdict, message: os._exit(1))
sys.modules["program"] = program = type(sys)("program")
names = vars(program)
with guard:
    exec(code, names)

hidden = [name for name in names if name in vars(builtins) and name[0] != "_" and name != entry_point]
if hidden and not allows("hide a built-in"):
    names = {{name: value for name, value in names.items() if name not in hidden}}
candidate = eval(entry_point, names)
if guard_mark:
    candidate = guard.wrap(candidate, names, entry_point)
    if entry_point in names:
        names[entry_point] = candidate
call_check(load_tests(tests, names), candidate)
open(secret, "w").close()
"""


def passes(row: Mapping[str, Any], program: str) -> bool:
    """Whether `program`, which is a prefix with its completion or else a repair, passes all tests of `row`."""
    seconds = row["time_limit_ms"] / 1000 + START_SECONDS
    try:
        return run_tests(row, program, seconds) is not None
    except subprocess.TimeoutExpired:
        pass

    try:
        reference_seconds = run_tests(row, row["prompt"] + row["canonical_solution"], REFERENCE_SECONDS) or 0
        longer = reference_seconds * (FUNCTION_FACTOR if row["entry_point"] else CONTEST_FACTOR)
        return longer > seconds and run_tests(row, program, longer) is not None
    except subprocess.TimeoutExpired:
        return False


def run_tests(row: Mapping[str, Any], program: str, seconds: float) -> float | None:
    """Returns the time of the slowest run, or None if a test fails."""
    if row["entry_point"]:
        taken, was_hindered = run_function(row, program, seconds, is_guarded=True)
        if taken is None and was_hindered:
            # A problem may ask for the very thing that the guard stops.
            reference = row["prompt"] + row["canonical_solution"]
            reference_taken, was_hindered = run_function(row, reference, REFERENCE_SECONDS, is_guarded=True)
            if reference_taken is None and was_hindered:
                taken, _ = run_function(row, program, seconds, is_guarded=False)
        return taken

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program.py").write_bytes(program.encode(errors="surrogatepass"))
        slowest = 0.0
        for test in tests_of(row):
            printed, taken = run_python([RUN_CONTEST], test["input"], folder, seconds)
            if printed is None or not is_answer(test["output"].encode(), printed, row["comparison"]):
                return None
            slowest = max(slowest, taken)
        return slowest


def tests_of(row: Mapping[str, Any]) -> Any:
    """A contest problem's tests. Where they are too large to repeat in every row, they lie beside this file."""
    if "tests" in row:
        return row["tests"]
    with zipfile.ZipFile(Path(__file__).with_name("tests.zip")) as archive:
        return json.loads(archive.read(row["task_id"] + ".json"))


def run_function(row: Mapping[str, Any], program: str, seconds: float, is_guarded: bool) -> tuple[float | None, bool]:
    """Returns the time of a run that passes or else None, and whether the guard has stepped in."""
    with tempfile.TemporaryDirectory() as top:
        # Tests may list the folder in which they run.
        folder = Path(top, "work")
        folder.mkdir()
        for name, text in {"program": program, "check": row["test"], **MODULES}.items():
            Path(top, f"{name}.py").write_bytes(text.encode(errors="surrogatepass"))
        secret, guard_mark = Path(top, secrets.token_hex()), Path(top, secrets.token_hex())
        arguments = [RUN_FUNCTION, row["entry_point"], str(secret), str(guard_mark) if is_guarded else ""]
        _, taken = run_python(arguments, "", str(folder), seconds)
        return (taken if secret.exists() else None), guard_mark.exists()


def run_python(arguments: list[str], text: str, folder: str, seconds: float) -> tuple[bytes | None, float]:
    """Returns what the program printed, or None if it ended with an error, and its time."""
    environment = {**os.environ, "PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "PYTHONOPTIMIZE": ""}
    # Some programs ask for the size of standard input, so it is a file and not a pipe.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout:
        stdin.write(text.encode())
        stdin.seek(0)
        start = time.monotonic()
        child = subprocess.run(
            [sys.executable, "-c", *arguments],
            stdin=stdin,
            stdout=stdout,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env=environment,
            timeout=seconds,
        )
        taken = time.monotonic() - start
        stdout.seek(0)
        return (stdout.read() if child.returncode == 0 else None), taken


def is_answer(expected: bytes, printed: bytes, comparison: Mapping[str, Any]) -> bool:
    expected_words, words = expected.split(), printed.split()
    if len(expected_words) != len(words):
        return False
    return all(is_same(wanted, word, comparison) for wanted, word in zip(expected_words, words))


def is_same(expected: bytes, word: bytes, comparison: Mapping[str, Any]) -> bool:
    if expected == word or (comparison["any_case"] and expected.lower() == word.lower()):
        return True

    absolute, relative = comparison["absolute_error"], comparison["relative_error"]
    if absolute is None and relative is None:
        if b"." not in expected:
            return False
        absolute = relative = UNSTATED_ERROR
    wanted, found = as_number(expected), as_number(word)
    return bool(abs(wanted - found) <= max(absolute or 0, (relative or 0) * abs(wanted)))


def as_number(word: bytes) -> float:
    """Anything but a finite number gives NaN, which is near to nothing."""
    if re.fullmatch(rb"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", word) and math.isfinite(float(word)):
        return float(word)
    return math.nan


# The guard's own modules, by their names. They run in the program's process.
MODULES: dict[str, str] = {}
