"""Puts a guard into the text of a sample for a project, whose tests call it in ways of their own.

    def f(a):              with __guard__:
        return a + 1           def f(a):
                                   with __guard__:
                                       return __guard__.returned(a + 1, a)

A wrapper around the function would change what the project's decorators and warnings see.
"""

from __future__ import annotations

import ast
import builtins
import os
from importlib.machinery import SourceFileLoader

from bugsmith_guard import Guard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any, NoReturn

GUARD = "__guard__"
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def install(file: str, lines: range, end: Callable[[str, str], NoReturn]) -> Guard:
    """From now on, the `lines` of this file are guarded when it is imported."""
    guard = vars(builtins)[GUARD] = Guard(lambda deed: False, end)
    compile_file = SourceFileLoader.source_to_code

    def source_to_code(loader: Any, source: Any, path: Any, *arguments: Any, **keywords: Any) -> CodeType:
        if os.path.realpath(path) != file:
            return compile_file(loader, source, path, *arguments, **keywords)
        tree = ast.parse(source, path)
        guard_functions(tree, lines)
        guard_statements(tree, lines)
        return compile(tree, path, "exec", dont_inherit=True)

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[assignment, method-assign]
    return guard


def guard_statements(module: ast.Module, lines: range) -> None:
    """Guards what the sample does at import."""
    for place, node in enumerate(module.body):
        is_among_lines = node.lineno < lines.stop and (node.end_lineno or 0) >= lines.start
        is_future = getattr(node, "module", "") == "__future__"
        if is_among_lines and not is_future and not (place == 0 and is_text(node)):
            module.body[place] = inside_guard([node])
    ast.fix_missing_locations(module)


def guard_functions(tree: Any, lines: range) -> None:
    """Guards the outermost functions that start among the `lines`."""
    for node in outside_functions(tree):
        if isinstance(node, FUNCTIONS) and node.lineno in lines:
            guard_function(node)
    ast.fix_missing_locations(tree)


def outside_functions(root: Any) -> list[Any]:
    """The nodes below `root`, without those inside another function."""
    # The list grows while it is walked.
    nodes = list(ast.iter_child_nodes(root))
    for node in nodes:
        if not isinstance(node, FUNCTIONS):
            nodes += ast.iter_child_nodes(node)
    return nodes


def guard_function(function: Any) -> None:
    if isinstance(function, ast.Lambda):
        function.body = looked_at("yielded", function.body, [])
        return

    nodes = outside_functions(function)
    # Such a function leaves its `with` open while the test goes on.
    pauses = isinstance(function, ast.AsyncFunctionDef) or any(
        isinstance(node, (ast.Yield, ast.YieldFrom)) for node in nodes
    )
    deleted = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del)}
    parameters = function.args.posonlyargs + function.args.args + function.args.kwonlyargs
    names = [parameter.arg for parameter in parameters if parameter.arg not in deleted]
    for node in nodes:
        if isinstance(node, (ast.Return, ast.Yield)) and node.value and pauses:
            node.value = looked_at("yielded", node.value, [])
        elif isinstance(node, ast.Return) and not pauses:
            node.value = looked_at("returned", node.value or ast.Constant(None), names)

    start = 1 if is_text(function.body[0]) else 0
    body = function.body[start:]
    if pauses and body:
        call = ast.Call(ast.Attribute(ast.Name(GUARD, ast.Load()), "pausing", ast.Load()), [], [])
        function.body[start:] = [inside_guard(body, call)]
    elif body:
        last = ast.copy_location(ast.Expr(looked_at("returned", ast.Constant(None), names)), body[-1])
        function.body[start:] = [inside_guard([*body, last])]


def is_text(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def inside_guard(body: list[Any], guard: Any = None) -> ast.With:
    item = ast.withitem(guard or ast.Name(GUARD, ast.Load()), None)
    return ast.copy_location(ast.With([item], body), body[0])


def looked_at(method: str, value: Any, names: list[str]) -> ast.Call:
    arguments = [value, *[ast.Name(name, ast.Load()) for name in names]]
    return ast.Call(ast.Attribute(ast.Name(GUARD, ast.Load()), method, ast.Load()), arguments, [])
