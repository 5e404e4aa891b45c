"""Compiles programs and tests, and runs none of them. `compiler.rs` is its other half.

A freshly forked child pays a page fault for nearly everything that it touches, so compiling there
takes five times as long.
"""

from __future__ import annotations

import _ast as ast
import _warnings
import marshal
import sys

from bugsmith_conditions import add_watching
from bugsmith_steps import add_counting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

    from bugsmith_explain import Statement

# The variants of `Unit` in `compiler.rs`.
PROGRAM = 0
COUNTED_PROGRAM = 1
WATCHED_PROGRAM = 2
TESTS = 3
EXPLAINED_TESTS = 4

# The most characters of a statement that the index holds.
MAX_STATEMENT = 2000


def parse(source: str, name: str) -> Any:
    return compile(source, name, "exec", ast.PyCF_ONLY_AST, True)


def compile_program(source: str, unit: int) -> CodeType:
    if unit != PROGRAM:
        try:
            tree = parse(source, "<program>")
            if unit == WATCHED_PROGRAM:
                add_watching(tree)
            add_counting(tree)
            return compile(tree, "<program>", "exec", 0, True)
        except RecursionError:
            pass  # A tree can be too deep for Python objects yet compile. Its CPU limit remains.
    return compile(source, "<program>", "exec", 0, True)


def compile_tests(source: str, explained: bool) -> tuple[CodeType, bytes | None]:
    """The tests' code, and an index of their statements that is unpacked only after a failure."""
    code = compile(source, "<tests>", "exec", 0, True)
    if not explained:
        return code, None
    try:
        return code, marshal.dumps(index_statements(source))
    except RecursionError:
        return code, None


def index_statements(source: str) -> list[Statement]:
    """Lists the statements that hold no others."""
    lines = source.encode().splitlines(True)
    statements = []
    # The list grows while it is walked. Each node comes with whether it is inside a loop.
    pending = [(node, False) for node in parse(source, "<tests>").body]
    for node, is_in_loop in pending:
        children = inner_statements(node)
        is_loop = type(node) in (ast.For, ast.While)
        for child in children:
            pending.append((child, is_in_loop or is_loop))
        if not children:
            text = text_of(node, lines)[:MAX_STATEMENT]
            expected = expected_value(node, lines)
            statements.append((node.lineno, node.end_lineno, text, expected, is_in_loop))
    return statements


def inner_statements(node: Any) -> list[Any]:
    children: list[Any] = []
    for field in ("body", "orelse", "handlers", "finalbody"):
        children += getattr(node, field, ())
    return children


def text_of(node: Any, lines: list[bytes]) -> str:
    span = lines[node.lineno - 1 : node.end_lineno]
    span[-1] = span[-1][: node.end_col_offset]
    return b"".join(span)[node.col_offset :].decode()


def expected_value(node: Any, lines: list[bytes]) -> bytes:
    """For `assert candidate(x) == y`, the marshalled code of `y`. Otherwise it is empty."""
    if type(node) is not ast.Assert:
        return b""
    test = node.test
    if type(test) is not ast.Compare or len(test.ops) != 1:
        return b""
    if type(test.ops[0]) not in (ast.Eq, ast.Is):
        return b""

    sides = (test.left, test.comparators[0])
    expected = [side for side in sides if "candidate" not in text_of(side, lines)]
    if len(expected) != 1:
        return b""
    try:
        return marshal.dumps(compile(ast.Expression(expected[0]), "<expected>", "eval", 0, True))
    except SyntaxError:
        return b""  # An expression with `await`, for example, cannot stand alone.


def main() -> None:
    socket = int(sys.argv[1])
    _warnings.filters.insert(0, ("ignore", None, Warning, None, 0))
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)

    with open(socket, "rb") as requests, open(socket, "wb", closefd=False) as answers:
        # The first answer only says that the compiler is ready.
        has_compiled = True
        body = b""
        while True:
            numbers = has_compiled.to_bytes(8, "little") + len(body).to_bytes(8, "little")
            answers.write(numbers + body)
            answers.flush()

            header = requests.read(16)
            if not header:
                return
            unit = header[0]
            source = requests.read(int.from_bytes(header[8:], "little")).decode()

            try:
                if unit in (PROGRAM, COUNTED_PROGRAM, WATCHED_PROGRAM):
                    body = marshal.dumps(compile_program(source, unit))
                else:
                    body = marshal.dumps(compile_tests(source, unit == EXPLAINED_TESTS))
                has_compiled = True
            except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError) as error:
                body = f"{type(error).__name__}: {error}".encode("utf-8", "backslashreplace")
                has_compiled = False
