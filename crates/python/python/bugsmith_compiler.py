"""Compiles programs and tests, and runs none of them. `compiler.rs` is its other half.

A freshly forked child pays a page fault for nearly everything that it touches, so compiling there
takes five times as long.
"""

from __future__ import annotations

import _ast as ast
import _warnings
import marshal
import sys

from bugsmith_outline import Code, Outline, inner_statements, parse
from bugsmith_steps import add_counting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

    from bugsmith_explain import Statement

# The variants of `Unit` in `compiler.rs`.
PROGRAM = 0
COUNTED_PROGRAM = 1
TESTS = 2
EXPLAINED_TESTS = 3
EXAM = 4
EXAM_OF_INPUTS = 5
MODULE = 6

# A level of optimisation.
WITHOUT_DOCSTRINGS = 2
# The most characters of a statement that the index holds.
MAX_STATEMENT = 2000


def compile_program(source: str, unit: int) -> CodeType:
    if unit != PROGRAM:
        try:
            tree = parse(source, "<program>")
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
        return code, marshal.dumps(index_statements(source, parse(source, "<tests>")))
    except RecursionError:
        return code, None


def compile_exam(texts: list[str]) -> tuple[CodeType, bytes | None, object]:
    """Explained tests, with their outline."""
    source, entry_point, prompt, solution = texts
    code = compile(source, "<tests>", "exec", 0, True)
    outline = Outline()
    try:
        tests = Code(source, "<tests>", code)
        outline.read(entry_point, prompt, solution, tests)
        return code, marshal.dumps(index_statements(source, tests.tree)), outline.to_fields()
    except RecursionError:
        outline.must_share = True
        return code, None, outline.to_fields()


def compile_unit(unit: int, texts: list[str]) -> object:
    if unit == EXAM:
        return compile_exam(texts)
    if unit == EXAM_OF_INPUTS:
        # Such tests use no name of the program's, and keep no value. Their inputs are in the recording.
        lines = [line if not line.startswith("_INPUTS = ") else "" for line in texts[0].split("\n")]
        return *compile_tests("\n".join(lines), False), Outline().to_fields()
    if unit == MODULE:
        name, _, source = texts[0].partition("\n")
        return name, compile(source, name, "exec", 0, True, WITHOUT_DOCSTRINGS)
    if unit in (TESTS, EXPLAINED_TESTS):
        return compile_tests(texts[0], unit == EXPLAINED_TESTS)
    return compile_program(texts[0], unit)


def index_statements(source: str, tree: ast.Module) -> list[Statement]:
    """Lists the statements that hold no others."""
    lines = source.encode().splitlines(True)
    statements = []
    # The list grows while it is walked. Each node comes with whether it is inside a loop.
    pending: list[tuple[Any, bool]] = [(node, False) for node in tree.body]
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
            texts = []
            for _ in range(int.from_bytes(header[8:], "little")):
                texts.append(requests.read(int.from_bytes(requests.read(8), "little")).decode())

            try:
                body = marshal.dumps(compile_unit(header[0], texts))  # type: ignore[arg-type]
                has_compiled = True
            except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError) as error:
                body = f"{type(error).__name__}: {error}".encode("utf-8", "backslashreplace")
                has_compiled = False
