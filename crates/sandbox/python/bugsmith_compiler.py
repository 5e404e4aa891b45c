"""Compiles programs and tests, and runs none of them. `compiler.rs` is its other half.

A freshly forked child pays a page fault for nearly everything it touches, so compiling there takes five times as long.
"""

from __future__ import annotations

import _ast as ast
import _warnings
import marshal
import sys

from bugsmith_steps import add_counting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

    from bugsmith_explain import Statement

PROGRAM, COUNTED_PROGRAM, TESTS, EXPLAINED_TESTS = range(4)


def parse(source: str, name: str) -> Any:
    return compile(source, name, "exec", ast.PyCF_ONLY_AST, True)


def compile_program(source: str, counted: bool) -> CodeType:
    if counted:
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
    try:
        return code, marshal.dumps(index_statements(source)) if explained else None
    except RecursionError:
        return code, None


def index_statements(source: str) -> list[Statement]:
    lines = source.encode().splitlines(True)

    def text(node: Any) -> str:
        span = lines[node.lineno - 1 : node.end_lineno]
        span[-1] = span[-1][: node.end_col_offset]
        return b"".join(span)[node.col_offset :].decode()

    def expected(node: Any) -> bytes:
        test = node.test if type(node) is ast.Assert else None
        if type(test) is ast.Compare and len(test.ops) == 1 and type(test.ops[0]) in (ast.Eq, ast.Is):
            sides = [side for side in (test.left, test.comparators[0]) if "candidate" not in text(side)]
            try:
                if len(sides) == 1:
                    return marshal.dumps(compile(ast.Expression(sides[0]), "<expected>", "eval", 0, True))
            except SyntaxError:
                pass  # Such as `await`, which cannot stand alone.
        return b""

    statements = []
    pending = [(node, False) for node in parse(source, "<tests>").body]
    for node, looped in pending:
        inner = [child for field in ("body", "orelse", "handlers", "finalbody") for child in getattr(node, field, ())]
        pending += [(child, looped or type(node) in (ast.For, ast.While)) for child in inner]
        if not inner:
            statements.append((node.lineno, node.end_lineno, text(node)[:2000], expected(node), looped))
    return statements


def main() -> None:
    socket = int(sys.argv[1])
    _warnings.filters.insert(0, ("ignore", None, Warning, None, 0))
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    with open(socket, "rb") as requests, open(socket, "wb", closefd=False) as answers:
        compiled, body = True, b""
        while True:
            answers.write(compiled.to_bytes(8, "little") + len(body).to_bytes(8, "little") + body)
            answers.flush()
            header = requests.read(16)
            if not header:
                return
            kind, source = header[0], requests.read(int.from_bytes(header[8:], "little")).decode()
            try:
                if kind in (PROGRAM, COUNTED_PROGRAM):
                    compiled, body = True, marshal.dumps(compile_program(source, kind == COUNTED_PROGRAM))
                else:
                    compiled, body = True, marshal.dumps(compile_tests(source, kind == EXPLAINED_TESTS))
            except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError) as error:
                compiled, body = False, f"{type(error).__name__}: {error}".encode("utf-8", "backslashreplace")
