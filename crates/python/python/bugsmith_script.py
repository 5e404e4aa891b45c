"""Finds the calls that tests will make, where they are a plain list of assertions on literals."""

from __future__ import annotations

import _ast as ast
import marshal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The parts of an expression that are evaluated whenever it is.
OPERANDS = {
    ast.Assert: ("test",),
    ast.Expr: ("value",),
    ast.Compare: ("left",),
    ast.UnaryOp: ("operand",),
    ast.BinOp: ("left", "right"),
    ast.Subscript: ("value",),
    ast.Attribute: ("value",),
    ast.Call: ("func", "args"),
}
AT: dict[str, Any] = {"lineno": 1, "col_offset": 0}


def script_of(source: str, check: Any) -> bytes | None:
    """Marshalled code that gives the arguments and the keywords of each call. `check` has no variable but
    its one parameter."""
    name = (check.args.posonlyargs + check.args.args)[0].arg
    calls = []
    for statement in check.body:
        calls += calls_in(statement, name)
    # Any other mention of the candidate may be a call too. The header has one.
    if not calls or source.count(name) != len(calls) + 1:
        return None

    rows: list[Any] = []
    for call in calls:
        keys: list[Any] = [keyword.arg and ast.Constant(keyword.arg, None, **AT) for keyword in call.keywords]
        keywords = ast.Dict(keys, [keyword.value for keyword in call.keywords], **AT)
        rows.append(ast.Tuple([ast.Tuple(call.args, ast.Load(), **AT), keywords], ast.Load(), **AT))
    code = compile(ast.Expression(ast.List(rows, ast.Load(), **AT)), "<script>", "eval", 0, True)
    return None if code.co_names else marshal.dumps(code)


def calls_in(node: Any, name: str) -> list[Any]:
    """In the order in which they are made."""
    if type(node) is ast.Call and getattr(node.func, "id", "") == name:
        return [node]
    calls = []
    for field in OPERANDS.get(type(node), ()):
        value = getattr(node, field)
        for operand in value if type(value) is list else [value]:
            calls += calls_in(operand, name)
    if type(node) is ast.Compare:
        calls += calls_in(node.comparators[0], name)
    return calls
