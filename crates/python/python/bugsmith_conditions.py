"""Makes a program tell `bugsmith_loops.py` of its `while` loops and its conditions.

    while a < b and c:      __loop_1__ = __enter_loop__(1)
        ...                 while __compare__(2, "Lt", a, b) and __truth__(3, c):
                                __round__(__loop_1__)
                                ...

The numbers tell the loops and conditions apart. That of a condition on a remainder is negative,
since a remainder that grows is on its way back to zero.
"""

from __future__ import annotations

import _ast as ast

from bugsmith_steps import AT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# With one of these, an exception or the caller can end a loop, and no condition shows it coming.
OTHER_WAYS_OUT = (ast.Try, ast.With, ast.Yield, ast.YieldFrom)
HAVE_A_TEST = (ast.While, ast.If, ast.IfExp)


def add_watching(tree: ast.Module) -> None:
    nodes = all_nodes(tree)
    if any(type(node) in OTHER_WAYS_OUT for node in nodes):
        return

    rewriter = Rewriter()
    # Children come before their parents, so that nothing new is rewritten again.
    for node in reversed(nodes):
        rewriter.rewrite_children(node)


def all_nodes(tree: ast.Module) -> list[Any]:
    # The list grows while it is walked.
    nodes: list[Any] = [tree]
    for node in nodes:
        for value in vars(node).values():
            for child in value if type(value) is list else [value]:
                if isinstance(child, ast.AST):
                    nodes.append(child)
    return nodes


def call(name: str, *arguments: Any) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load(), **AT), list(arguments), [], **AT)


def constant(value: int | str) -> ast.Constant:
    return ast.Constant(value, None, **AT)


class Rewriter:
    def __init__(self) -> None:
        self.last_number = 0

    def rewrite_children(self, node: Any) -> None:
        if type(node) in HAVE_A_TEST:
            node.test = self.watch_truth(node.test)

        for field, value in list(vars(node).items()):
            if type(value) is ast.Compare:
                setattr(node, field, self.watch_comparison(value))
            elif type(value) is list:
                setattr(node, field, self.rewrite_list(value))

    def rewrite_list(self, children: list[Any]) -> list[Any]:
        rewritten: list[Any] = []
        for child in children:
            if type(child) is ast.While:
                rewritten.append(self.watch_rounds(child))
            rewritten.append(self.watch_comparison(child) if type(child) is ast.Compare else child)
        return rewritten

    def watch_rounds(self, loop: ast.While) -> ast.Assign:
        """Makes the loop tell of its rounds, and returns the statement that must precede it."""
        number = self.next_number()
        name = f"__loop_{self.last_number}__"
        loop.body.insert(0, ast.Expr(call("__round__", ast.Name(name, ast.Load(), **AT)), **AT))
        return ast.Assign([ast.Name(name, ast.Store(), **AT)], call("__enter_loop__", number), **AT)

    def watch_comparison(self, node: ast.Compare) -> Any:
        """`a < b < c` becomes `a < b and b < c`."""
        pairs: list[Any] = []
        left = node.left
        for operator, right in zip(node.ops, node.comparators):
            name = constant(type(operator).__name__)
            pairs.append(call("__compare__", self.next_number(left, right), name, left, right))
            left = right
        return pairs[0] if len(pairs) == 1 else ast.BoolOp(ast.And(), pairs, **AT)

    def watch_truth(self, node: Any) -> Any:
        if type(node) is ast.BoolOp:
            node.values = [self.watch_truth(value) for value in node.values]
        elif type(node) is ast.UnaryOp and type(node.op) is ast.Not:
            node.operand = self.watch_truth(node.operand)
        elif type(node) in (ast.Compare, ast.Constant) or is_watched(node):
            return node
        elif is_plain_call(node):
            return call("__ask__", self.next_number(node), node.func, *node.args)
        else:
            return call("__truth__", self.next_number(node), node)
        return node

    def next_number(self, *operands: Any) -> ast.Constant:
        self.last_number += 1
        for operand in operands:
            if type(operand) is ast.BinOp and type(operand.op) is ast.Mod:
                return constant(-self.last_number)
        return constant(self.last_number)


def is_watched(node: Any) -> bool:
    return type(node) is ast.Call and getattr(node.func, "id", "") == "__compare__"


def is_plain_call(node: Any) -> bool:
    """Whether this is like `is_prime(n)`, whose answer can be taken to follow from its arguments."""
    if type(node) is not ast.Call or type(node.func) is not ast.Name:
        return False
    return bool(node.args) and not node.keywords
