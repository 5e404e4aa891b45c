"""Counts a program's steps: loop iterations and calls of its own functions. Unlike time, they never vary.

A counted program draws from the built-in iterator `__steps__`, which yields True while steps are left. Both ways of
drawing stay in C; a trace function would make the program several times slower.
"""

from __future__ import annotations

import _ast as ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

AT: dict[str, Any] = {"lineno": 1, "col_offset": 0}
STEPS = ast.Name("__steps__", ast.Load(), **AT)
COMPRESS = ast.Name("__compress__", ast.Load(), **AT)
STEP = ast.Compare(ast.Constant(True, None, **AT), [ast.In()], [STEPS], **AT)
STATEMENT = ast.Expr(STEP, **AT)
LEAVES = frozenset((ast.Name, ast.Constant, ast.Load, ast.Store, str, int, type(None)))


def add_counting(tree: ast.Module) -> None:
    pending: list[Any] = [tree]
    for node in pending:
        kind = type(node)
        if kind in LEAVES:
            continue
        if kind is list:
            pending += node
            continue
        pending += node.__dict__.values()
        if kind is ast.For or (kind is ast.comprehension and not node.is_async):
            node.iter = ast.Call(COMPRESS, [node.iter, STEPS], [], **AT)
        elif kind is ast.While or kind is ast.AsyncFor:
            node.body = [STATEMENT, *node.body]
        elif kind is ast.FunctionDef or kind is ast.AsyncFunctionDef:
            first = node.body[0]
            docstring = type(first) is ast.Expr and type(first.value) is ast.Constant
            node.body = [*node.body[:docstring], STATEMENT, *node.body[docstring:]]
        elif kind is ast.Lambda:
            node.body = ast.BoolOp(ast.And(), [STEP, node.body], **AT)
