"""Finds the places of a running program in its syntax tree."""

from __future__ import annotations

import _ast as ast

from bugsmith_operations import PURE_BUILTINS, PURE_MATH, PURE_METHODS
from bugsmith_spans import CannotTell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

    # A statement, as the list that holds it and its index there.
    Place = tuple[list[Any], int]

PROGRAM = "<program>"
# A generator's or a coroutine's code has one of these flags.
SUSPENDS = 0x20 | 0x80 | 0x200
SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
CATCHERS = ("Try", "TryStar", "With", "AsyncWith")
PURE_NAMES = frozenset((*(function.__name__ for function in PURE_BUILTINS), *PURE_MATH, "enumerate", "reversed", "zip"))


def parse(text: str) -> Any:
    return compile(text, PROGRAM, "exec", ast.PyCF_ONLY_AST, True)


def nodes_in(root: Any) -> list[Any]:
    # The list grows while it is walked.
    nodes = [root]
    for node in nodes:
        for value in vars(node).values():
            for child in value if type(value) is list else [value]:
                if isinstance(child, ast.AST):
                    nodes.append(child)
    return nodes


def blocks_of(statement: Any) -> list[list[Any]]:
    blocks = [getattr(statement, field, []) for field in ("body", "orelse", "finalbody", "handlers")]
    return [block for block in blocks if type(block) is list]


def line_before(code: Any, offset: int) -> int:
    """From Python 3.10 on, the jump at the end of a loop may have no line of its own."""
    lines = [line for start, _, line in code.co_lines() if start <= offset and line]
    return int(lines[-1]) if lines else 0


class Source:
    def __init__(self, text: str) -> None:
        self.tree = parse(text)
        # The functions and classes, by their names and first lines.
        self.scopes: dict[tuple[str, int], Any] = {}
        self.may_catch = False
        # The list grows while it is walked.
        statements = list(self.tree.body)
        for node in statements:
            self.may_catch |= type(node).__name__ in CATCHERS
            if type(node) in SCOPES:
                self.scopes[node.name, min(part.lineno for part in [node, *node.decorator_list])] = node
            for block in blocks_of(node):
                statements += block

    def function_of(self, code: CodeType) -> Any:
        node = self.scopes.get((code.co_name, code.co_firstlineno))
        if code.co_filename != PROGRAM or code.co_flags & SUSPENDS or type(node) is not ast.FunctionDef:
            raise CannotTell
        return node

    def path_to(self, frame: FrameType) -> list[Place]:
        """The statements around the frame's line, from the outermost on."""
        code = frame.f_code
        scope = self.tree if code.co_name == "<module>" else self.scopes.get((code.co_name, code.co_firstlineno))
        if code.co_filename != PROGRAM or type(scope) not in (ast.Module, ast.FunctionDef):
            return []
        path: list[Place] = []
        line = frame.f_lineno or line_before(code, frame.f_lasti)
        blocks = [scope.body]  # type: ignore[union-attr]
        while blocks:
            block = blocks.pop()
            for index, node in enumerate(block):
                if node.lineno <= line <= node.end_lineno and type(node) not in SCOPES:
                    path.append((block, index))
                    blocks = blocks_of(node)
                    break
        return path

    def only_reads(self, expressions: list[Any]) -> bool:
        """Whether these leave every object as it is, and so do the functions that they name."""
        functions: dict[str, list[Any]] = {}
        for (name, _), scope in self.scopes.items():
            functions.setdefault(name, []).append(scope)
        callable_names = PURE_NAMES.union(functions)

        # The list grows while it is walked.
        pending = list(expressions)
        for root in pending:
            for node in nodes_in(root):
                kind = type(node)
                if kind in (ast.Global, ast.Nonlocal, ast.NamedExpr, ast.ClassDef, ast.Lambda):
                    return False
                if kind in (ast.Subscript, ast.Attribute) and type(node.ctx) is not ast.Load:
                    return False
                if kind is ast.Attribute and node.attr not in PURE_METHODS and node.attr not in PURE_MATH:
                    return False
                if kind is ast.Call and type(node.func) is ast.Name and node.func.id not in callable_names:
                    return False
                if kind is ast.Name:
                    pending += functions.pop(node.id, [])
        return True
