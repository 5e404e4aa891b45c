"""Judges a program against one row of this data set: `passes(row, program)`.

THIS CONFINES NOTHING, AND IS NO SANDBOX. The program runs as you do, with your files and your network.
Run code that you do not trust in a container or a virtual machine.

It needs Linux, and the toolchain of the row's language on the PATH:

    Java        javac and java, 11 or later         jars on CLASSPATH
    JavaScript  node, 18 or later                   modules on NODE_PATH
    C++         g++, 12 or later, with sanitizers   headers on CPLUS_INCLUDE_PATH

A function shares its process with its tests. It passes only if they run to their end, but a program
that searches its process can still cheat.
"""

from __future__ import annotations

import functools
import json
import math
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import warnings
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

# The start of a runtime is not the program's time.
START_SECONDS = 1.0
# Where the reference itself is slow on this machine, a program gets so many times its time.
FUNCTION_FACTOR = 4
CONTEST_FACTOR = 2
REFERENCE_SECONDS = 60.0
COMPILE_SECONDS = 120.0
# How far a decimal may be off where the statement does not say.
UNSTATED_ERROR = 1e-6
MEMORY_MIB = 1536
OUTPUT_MIB = 64

JAVAC_FLAGS = "-XDstringConcat=inline"
JAVA_FLAGS = (
    "-XX:+UseSerialGC -XX:-UsePerfData -XX:-OmitStackTraceInFastThrow -Xms64m -Djava.awt.headless=true "
    "-Dfile.encoding=UTF-8 -Djava.io.tmpdir=. -DONLINE_JUDGE=true -Xlog:disable -Xmx1024m"
)
# MultiPL-E's prompts import this. It is where Debian and Fedora put it.
JAVATUPLES = "/usr/share/java/javatuples.jar"

CHECKED_FLAGS = (
    "-std=c++17 -w -DONLINE_JUDGE -O0 -fsanitize=address,undefined -fno-sanitize-recover=all "
    "-fno-sanitize=null,alignment,vptr,pointer-overflow,nonnull-attribute,returns-nonnull-attribute,object-size "
    "-fno-sanitize-address-use-after-scope -D_GLIBCXX_ASSERTIONS -ftrivial-auto-var-init=pattern"
)
OPTIMISED_FLAGS = "-std=c++17 -w -DONLINE_JUDGE -O2 -ftrivial-auto-var-init=zero"
# HumanEvalPack's solutions use these without including them.
USUAL_HEADERS = (
    "algorithm cassert climits cmath cstdio cstdlib cstring deque iostream list map math.h numeric queue set "
    "sstream stack stdlib.h string unordered_map unordered_set vector"
)
ALL_HEADERS = "bits/stdc++.h"
CPP_STACK_OF_TESTS_MIB = 64
CPP_STACK_OF_CONTEST_MIB = 512

ENVIRONMENT = {
    # Messages are read, and numbers are printed with a point.
    "LC_ALL": "C.UTF-8",
    "LANGUAGE": "",
    "ASAN_OPTIONS": "detect_leaks=0:symbolize=0:handle_sigill=1:malloc_context_size=0:quarantine_size_mb=32:"
    f"max_allocation_size_mb=4096:detect_stack_use_after_return=0:hard_rss_limit_mb={MEMORY_MIB}",
    "UBSAN_OPTIONS": "symbolize=0",
}
OUT_OF_MEMORY = re.compile(r"AddressSanitizer: (requested|allocator|out|hard rss)|std::bad_alloc")
COLLISION = re.compile("is ambiguous|redeclared as|conflicting declaration|ambiguating new|redefinition of")
MISSING_LIBRARY = re.compile(
    # javac says the same of a misspelt variable, which has no dot in it.
    r"error: package (\w+\.[\w.]+) does not exist"
    r"|Error: Cannot find module '([^']+)'"
    r"|fatal error: (\S+): No such file"
    r"|cannot find (-l\w+)"
)

# It sets the limits, and becomes the program. `preexec_fn` could do that too, but is not safe beside threads.
LAUNCHER = """
import os, resource, sys
for limit in sys.argv[1].split():
    name, mib = limit.split("=")
    kind, size = getattr(resource, "RLIMIT_" + name), int(mib) << 20
    most = resource.getrlimit(kind)[1]
    resource.setrlimit(kind, (size if most < 0 else min(size, most), most))
try:
    # AddressSanitizer before GCC 14 crashes at its start with some random addresses.
    import ctypes
    ctypes.CDLL(None).personality(0x40000)
except ImportError:
    pass
os.execv(sys.argv[2], sys.argv[2:])
"""

# The least that each toolchain must pass, as a program and its tests.
TRIALS = {
    "java": ("", "class Main { public static void main(String[] words) {} }"),
    "javascript": ("", ""),
    "cpp": ("", "int main() {}"),
}


class MissingError(RuntimeError):
    """This machine lacks a toolchain or a library, so the row cannot be judged."""


class Unit(NamedTuple):
    """What is compiled. A contest program has no `tests`."""

    language: str
    program: str
    tests: str | None


class Command(NamedTuple):
    """How to start a program. Its `limits` are in MiB, as in `STACK=64`."""

    words: list[str]
    limits: str = ""


class Outcome(NamedTuple):
    """How one run has ended, or all runs of a program."""

    passed: bool
    seconds: float = 0.0
    is_timeout: bool = False
    errors: str = ""
    printed: bytes = b""


class Rejected(Exception):
    """The program does not compile. It holds the compiler's messages."""


def passes(row: Mapping[str, Any], program: str) -> bool:
    """Whether `program`, which is a prefix with its completion or else a repair, passes all tests of `row`.

    Raises `MissingError` if the toolchain is missing, or a library that the row's own solution needs.
    A program that alone asks for a missing library fails, with a warning.
    """
    reference = unit_of(row, row["prompt"] + row["canonical_solution"])
    check_toolchain(reference.language)
    unit = unit_of(row, program)
    if hides_a_name(unit, reference):
        return False

    seconds = row["time_limit_ms"] / 1000 + START_SECONDS
    outcome = judge(unit, row, seconds)
    library = missing_library(outcome)
    if not outcome.is_timeout and not library:
        return outcome.passed

    control = judge(reference, row, REFERENCE_SECONDS)
    if needed := missing_library(control):
        raise MissingError(f"{row['task_id']} needs the library {needed}")
    if library:
        warnings.warn(f"a program has failed for want of the library {library}", stacklevel=2)
        return False
    longer = control.seconds * (FUNCTION_FACTOR if row["entry_point"] else CONTEST_FACTOR)
    return control.passed and longer > seconds and judge(unit, row, longer).passed


def tests_of(row: Mapping[str, Any]) -> Any:
    """A contest problem's tests. Where they are too large to repeat in every row, they lie beside this file."""
    if "tests" in row:
        return row["tests"]
    with zipfile.ZipFile(Path(__file__).with_name("tests.zip")) as archive:
        return json.loads(archive.read(row["task_id"] + ".json"))


def missing_library(outcome: Outcome) -> str | None:
    found = None if outcome.passed else MISSING_LIBRARY.search(outcome.errors)
    return "".join(found.groups("")) if found else None


@functools.lru_cache(maxsize=None)
def check_toolchain(language: str) -> None:
    """With a toolchain that is too old or not whole, every program would seem to fail."""
    outcome = judge(Unit(language, *TRIALS[language]), {}, REFERENCE_SECONDS)
    if not outcome.passed:
        name = {"java": "the JDK", "javascript": "node", "cpp": "g++ with its sanitizers"}[language]
        raise MissingError(f"{name} cannot run an empty program:\n{outcome.errors}")


def tool(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise MissingError(f"{name} is not on the PATH")
    return os.path.abspath(path)


# Running a program


def judge(unit: Unit, row: Mapping[str, Any], seconds: float) -> Outcome:
    outcome = build_and_test(unit, row, seconds, CHECKED_FLAGS)
    # A program is not held to account for the time and the memory that sanitizers take.
    if unit.language == "cpp" and not outcome.passed and (outcome.is_timeout or OUT_OF_MEMORY.search(outcome.errors)):
        return build_and_test(unit, row, seconds, OPTIMISED_FLAGS)
    return outcome


def build_and_test(unit: Unit, row: Mapping[str, Any], seconds: float, cpp_flags: str) -> Outcome:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # This file shows that a function's tests came to their end, and that no `exit` cut them off.
        mark = "" if unit.tests is None else str(folder / secrets.token_hex())
        try:
            if unit.language == "java":
                command = build_java(unit, folder, mark)
            elif unit.language == "javascript":
                command = build_javascript(unit, folder, mark)
            else:
                command = build_cpp(unit, folder, mark, cpp_flags)
        except Rejected as messages:
            return Outcome(False, errors=str(messages))

        # Tests may list the folder in which they run.
        work = folder / "work"
        work.mkdir()
        if mark:
            outcome = run(command, "", work, seconds)
            return outcome._replace(passed=outcome.passed and os.path.exists(mark))

        slowest = 0.0
        for test in tests_of(row):
            outcome = run(command, test["input"], work, seconds)
            if not outcome.passed or not is_answer(test["output"].encode(), outcome.printed, row["comparison"]):
                return outcome._replace(passed=False)
            slowest = max(slowest, outcome.seconds)
        return Outcome(True, slowest)


def run(command: Command, text: str, folder: Path, seconds: float) -> Outcome:
    """A run has `passed` if it has ended in time, with the status 0."""
    limits = f"CORE=0 FSIZE={OUTPUT_MIB} {command.limits}"
    # Some programs open /dev/stdin or ask for its size, so it is a file and not a pipe.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        stdin.write(text.encode())
        stdin.seek(0)
        start = time.monotonic()
        child = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", LAUNCHER, limits, *command.words],
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=folder,
            env={**os.environ, **ENVIRONMENT},
            start_new_session=True,
        )
        try:
            status = child.wait(seconds)
        except subprocess.TimeoutExpired:
            return Outcome(False, seconds, is_timeout=True)
        finally:
            # A compiler has children of its own.
            if child.returncode is None:
                os.killpg(child.pid, signal.SIGKILL)
                child.wait()
        taken = time.monotonic() - start
        stdout.seek(0)
        stderr.seek(0)
        return Outcome(status == 0, taken, errors=stderr.read().decode(errors="replace"), printed=stdout.read())


def compile_in(folder: Path, words: list[str]) -> None:
    # Large arrays with a value can make a large binary.
    outcome = run(Command(words, "FSIZE=1024"), "", folder, COMPILE_SECONDS)
    if not outcome.passed:
        raise Rejected(outcome.errors)


def write(folder: Path, name: str, text: str) -> None:
    (folder / name).write_bytes(text.encode(errors="replace"))


# The three languages


def build_java(unit: Unit, folder: Path, mark: str) -> Command:
    javac, java = tool("javac"), tool("java")
    write(folder, "Main.java", java_source(unit))
    write(folder, "Start.java", HARNESSES["Start.java"])
    classes = folder / "classes"
    classes.mkdir()
    jars = [os.path.abspath(path) for path in os.environ.get("CLASSPATH", "").split(os.pathsep) if path]
    classpath = os.pathsep.join([str(classes), *jars, JAVATUPLES])
    options = f"{JAVAC_FLAGS} -proc:none -g -nowarn -encoding UTF-8 -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC"
    compile_in(folder, [javac, *options.split(), "-cp", classpath, "-d", "classes", "Main.java", "Start.java"])

    names = [".".join(path.relative_to(classes).with_suffix("").parts) for path in classes.rglob("*.class")]
    names.remove("bugsmith.Start")
    names.sort(key=lambda name: (name != "Main", name))
    # A contest's judge leaves assertions off.
    assertions, method = ("-da", "main") if unit.tests is None else ("-ea", "bugsmithTests")
    return Command([java, *JAVA_FLAGS.split(), assertions, "-cp", classpath, "bugsmith.Start", method, mark, *names])


def java_source(unit: Unit) -> str:
    code = unit.program
    if unit.tests is not None:
        # No `main` of the program may be taken for that of the tests.
        tests = with_word_replaced("java", unit.tests, "main", "bugsmithTests")
        end_of_imports = 0
        is_import = False
        for token in tokens("java", tests):
            if token[0] != "import" and not is_import:
                break
            is_import = token[0] != ";"
            end_of_imports = token.end()
        code = f"{tests[:end_of_imports]}\n{code}\n{tests[end_of_imports:]}"

    # A file may have only one public class, and must have its name.
    depth = 0
    for token in tokens("java", code):
        depth += BRACES.get(token[0], 0)
        if token[0] == "public" and depth == 0:
            code = code[: token.start()] + " " * len("public") + code[token.end() :]
    return code


def build_javascript(unit: Unit, folder: Path, mark: str) -> Command:
    write(folder, "unit.json", json.dumps(unit._asdict()))
    write(folder, "start.cjs", HARNESSES["start.cjs"])
    return Command([tool("node"), f"--max-old-space-size={MEMORY_MIB}", str(folder / "start.cjs"), mark])


def build_cpp(unit: Unit, folder: Path, mark: str, flags: str) -> Command:
    words = [tool("g++"), *flags.split(), "main.cpp", "-o", "main"]
    code, headers = unit.program, ""
    if unit.tests is not None:
        code = with_word_replaced("cpp", code, "main", "bugsmith_own_main")
        has_all = re.search(r"^\s*#.*" + re.escape(ALL_HEADERS), code, re.MULTILINE)
        headers = "".join(f"#include <{name}>\n" for name in (ALL_HEADERS if has_all else USUAL_HEADERS).split())
        # Whatever the program has made of `assert`, this defines it anew.
        code = f"{code}\n\n#undef NDEBUG\n#include <assert.h>\n{unit.tests}"
        write(folder, "start.cpp", HARNESSES["start.cpp"])
        words += ["start.cpp", "-Wl,--wrap=main"]
    if "<openssl/" in code:
        words.append("-lcrypto")
    write(folder, "main.cpp", f"{headers}{code}\n")
    try:
        compile_in(folder, words)
    except Rejected as messages:
        # The program has not asked for those headers, so their names must not take its own.
        if not headers or not COLLISION.search(str(messages)):
            raise
        write(folder, "main.cpp", code + "\n")
        compile_in(folder, words)

    # A sanitizer maps far more than it uses, and has its own limit.
    memory = "" if flags == CHECKED_FLAGS else f"DATA={MEMORY_MIB}"
    if unit.tests is None:
        return Command([str(folder / "main")], f"STACK={CPP_STACK_OF_CONTEST_MIB} {memory}")
    return Command([str(folder / "main"), mark], f"STACK={CPP_STACK_OF_TESTS_MIB} {memory}")


# Reading code

BRACES = {"{": 1, "}": -1}
OWN_LITERALS = {
    "java": r'"""(?:\\.|[^\\])*?"""',
    # A slash starts a regular expression where no value stands before it.
    "javascript": r"`(?:\\.|[^\\`])*`"
    r"|(?:(?<=[(,=:\[!&|?{;>])|(?<=return))\s*/(?![/*])(?:\\.|\[(?:\\.|[^\\\]\n])*\]|[^\\/\[\n])+/",
    "cpp": r"""(?:u8|[uUL])?R"(?P<fence>\w*)\(.*?\)(?P=fence)"|\d[\w']*""",
}
COMMON_TOKENS = r"""(?P<comment>//[^\n]*|/\*.*?\*/)|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*'|[\w$]+|\S"""


def tokens(language: str, code: str) -> list[re.Match[str]]:
    """The words, literals and signs of `code`, without its comments."""
    found = re.finditer(f"{OWN_LITERALS[language]}|{COMMON_TOKENS}", code, re.DOTALL)
    return [token for token in found if not token["comment"]]


def with_word_replaced(language: str, code: str, old: str, new: str) -> str:
    for token in reversed(tokens(language, code)):
        if token[0] == old:
            code = code[: token.start()] + new + code[token.end() :]
    return code


def open_braces(language: str, code: str) -> int:
    return sum(BRACES.get(token[0], 0) for token in tokens(language, code))


def unit_of(row: Mapping[str, Any], program: str) -> Unit:
    first_line, _, tests = row["test"].partition("\n")
    start, _, language = first_line.partition("// bugsmith: ")
    if start or language not in TRIALS:
        raise ValueError("the first line of the row's `test` names none of " + ", ".join(TRIALS))
    program = program.lstrip("\ufeff")
    if not row["entry_point"]:
        return Unit(language, program, None)

    # Tests may start by closing the function, and end by closing its class. A program fits them
    # whether or not it has closed those itself.
    leading, end = 0, 0
    for token in tokens(language, tests):
        if token[0] != "}":
            break
        leading, end = leading + 1, token.end()
    tests = tests[end:]
    surplus = open_braces(language, program) + open_braces(language, tests)
    code = tokens(language, program)
    if surplus < 0 and code and code[-1][0] == "}":
        program = program[: code[-1].start()]
    return Unit(language, program + "\n}" * min(leading, surplus), tests)


def hides_a_name(unit: Unit, reference: Unit) -> bool:
    """Whether a program changes what its tests mean, as with a class `Objects` or a macro `assert`."""
    if unit.tests is None or unit.language == "javascript":
        return False

    def types_and_macros(code: str) -> set[str]:
        text = " ".join(token[0] for token in tokens(unit.language, code) if '"' not in token[0])
        types = re.findall(r"\b(?:class|struct|interface|enum|record) (\w+) (?![,>=])", text)
        return {*types, *re.findall(r"# define (\w+)", text)}

    used = {"assert", "__assert_fail", "main", *(token[0] for token in tokens(unit.language, unit.tests))}
    used -= types_and_macros(reference.program) | types_and_macros(unit.tests)
    return not used.isdisjoint(types_and_macros(unit.program))


# Comparing answers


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


# The code that starts a program in each language, by the name of its file.
HARNESSES: dict[str, str] = {}
