"""Makes a program count its steps, which are loop iterations and calls of its own functions.

Unlike time, steps never vary. A counted program draws from the built-in iterator `__steps__`, which
yields True while steps are left. It does so in one of two ways:

    True in __steps__                          at the start of a function or a `while` body
    for x in __compress__(items, __steps__)    in a `for` loop or a comprehension

Both stay in C. A trace function would make the program several times slower.
"""

from __future__ import annotations

import _ast as ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Every node needs a position.
AT: dict[str, Any] = {"lineno": 1, "col_offset": 0}
STEPS = ast.Name("__steps__", ast.Load(), **AT)
COMPRESS = ast.Name("__compress__", ast.Load(), **AT)
STEP = ast.Compare(ast.Constant(True, None, **AT), [ast.In()], [STEPS], **AT)
STATEMENT = ast.Expr(STEP, **AT)
# The commonest things in a tree that hold no loop or function.
LEAVES = frozenset((ast.Name, ast.Constant, ast.Load, ast.Store, str, int, type(None)))


def at_line_of(node: Any) -> dict[str, Any]:
    """A look finds the running loop by its line."""
    return {"lineno": node.lineno, "col_offset": 0}


def add_counting(tree: ast.Module) -> None:
    # The list grows while it is walked, so that no depth of nesting needs recursion.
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
            node.iter = ast.Call(COMPRESS, [node.iter, STEPS], [], **at_line_of(node.iter))
        elif kind is ast.While or kind is ast.AsyncFor:
            step = ast.Compare(STEP.left, STEP.ops, STEP.comparators, **at_line_of(node))
            node.body = [ast.Expr(step, **at_line_of(node)), *node.body]
        elif kind is ast.FunctionDef or kind is ast.AsyncFunctionDef:
            # A docstring must stay first.
            first = node.body[0]
            has_docstring = type(first) is ast.Expr and type(first.value) is ast.Constant
            node.body.insert(1 if has_docstring else 0, STATEMENT)
        elif kind is ast.Lambda:
            node.body = ast.BoolOp(ast.And(), [STEP, node.body], **AT)
