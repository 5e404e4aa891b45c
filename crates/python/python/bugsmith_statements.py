"""Works out statements on a state, along every path that a run could take.

Only a call that is a statement of its own may change an object, since no other value is then under way.
"""

from __future__ import annotations

import _ast as ast
import math
import sys

from bugsmith_expressions import MAX_SINGLE_ROUNDS, Expressions, name_of
from bugsmith_operations import COLLECTIONS, MAX_GROWING_ITEMS
from bugsmith_spans import EITHER, INF, CannotTell, Span
from bugsmith_states import ITEMS_A_UNIT, UNKNOWN, Growing, Merger, Replacement, kind_of, merge, outline_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from bugsmith_source import Source
    from bugsmith_states import Budget, State

CHANGING_METHODS = frozenset("add append clear discard extend insert pop remove reverse sort".split())
# A loop's bounds settle within a few passes, since each can move only a few times.
MAX_PASSES = 12
MAX_DEPTH = 8
# A state holds a value under this name while it is being assigned. No variable has such a name.
PENDING = "#pending"
# The names of a caller's variables start with this.
CALLER = "#"


class Exits:
    """The states in which a loop's body is left early."""

    def __init__(self) -> None:
        self.breaks: list[State | None] = []
        self.continues: list[State | None] = []


class Statements(Expressions):
    def __init__(self, source: Source, assigned: set[str], budget: Budget) -> None:
        """`assigned` has the variables that the loop assigns."""
        super().__init__(budget)
        self.source = source
        self.assigned = assigned
        # The functions that are being worked out, and how many of them are called inside an expression.
        self.functions: list[Any] = []
        self.reading_calls = 0
        # What the innermost may return, and in which states.
        self.returns: list[tuple[Any, State]] = []
        # What the `for` loops that are under way take their items from.
        self.sources: list[Any] = []
        self.has_changed_object = False
        self.has_read_outer_object = False

    def look_up(self, name: str, state: State) -> Any:
        if name in state or not self.functions:
            return state[name]
        # A function reads the real value of a name outside it, so the loop must leave that alone.
        function = self.functions[-1]
        code = function.__code__
        if name in code.co_varnames or name in code.co_cellvars or name in self.assigned:
            raise CannotTell
        if name in code.co_freevars:
            return self.outer(function.__closure__[code.co_freevars.index(name)].cell_contents)
        names = function.__globals__
        return self.outer(names[name] if name in names else vars(sys.modules["builtins"])[name])

    def outer(self, value: Any) -> Any:
        self.has_read_outer_object |= type(value) in COLLECTIONS and type(value) is not str
        if self.has_read_outer_object and self.has_changed_object:
            raise CannotTell
        return value

    def call_own(self, function: Any, arguments: list[Any]) -> Any:
        self.reading_calls += 1
        returns = self.returns_of(function, arguments, {})
        self.reading_calls -= 1
        return self.one_of([value for value, _ in returns])

    def call_as_statement(self, function: Any, arguments: list[Any], state: State) -> None:
        """The caller's variables go along, so that a change to an object reaches them."""
        returns = self.returns_of(function, arguments, {CALLER + name: value for name, value in state.items()})
        end: Any = merge([end for _, end in returns], self.budget)
        for name in state:
            state[name] = end[CALLER + name]

    def returns_of(self, function: Any, arguments: list[Any], state: State) -> list[tuple[Any, State]]:
        node = self.source.function_of(function.__code__)
        parameters = [parameter.arg for parameter in node.args.posonlyargs + node.args.args]
        missing = len(parameters) - len(arguments)
        defaults = function.__defaults__ or ()
        if not 0 <= missing <= len(defaults) or node.args.kwonlyargs or len(self.functions) == MAX_DEPTH:
            raise CannotTell
        # Work on ever larger integers is followed only as long as they would fit a float.
        for argument in arguments:
            if type(argument) is Span:
                self.to_float(argument)
        arguments += map(self.outer, defaults[len(defaults) - missing :])

        returns: list[tuple[Any, State]] = []
        outer_returns, self.returns = self.returns, returns
        self.functions.append(function)
        end = self.block(node.body, {**state, **dict(zip(parameters, arguments))}, Exits())
        if end is not None:
            returns.append((None, end))
        self.functions.pop()
        self.returns = outer_returns
        return returns

    def block(self, statements: list[Any], state: State | None, exits: Exits) -> State | None:
        """Takes the `state` over. Returns that at the block's end, or None if no run comes so far."""
        for statement in statements:
            if state is None:
                break
            state = self.statement(statement, state, exits)
        return state

    def statement(self, node: Any, state: State, exits: Exits) -> State | None:
        self.budget.spend(1)
        kind = type(node)
        if kind is ast.If:
            truth = self.test(node.test, state)
            if truth is not EITHER:
                return self.block(node.body if truth else node.orelse, state, exits)
            ends = [self.block(branch, dict(state), exits) for branch in (node.body, node.orelse)]
            return merge(ends, self.budget)
        if kind is ast.While:
            return self.inner_while(node, state, exits)
        if kind is ast.For:
            return self.inner_for(node, state, exits)
        if kind is ast.Break or kind is ast.Continue:
            (exits.breaks if kind is ast.Break else exits.continues).append(state)
            return None
        if kind is ast.Return and self.functions:
            self.returns.append((node.value and self.value(node.value, state), state))
            return None
        self.simple_statement(node, state)
        return state

    def simple_statement(self, node: Any, state: State) -> None:
        kind = type(node)
        if kind is ast.Assign and len(node.targets) == 1:
            self.assign(node.targets[0], self.effect(node.value, state), state)
        elif kind is ast.AugAssign:
            self.augment(node, state)
        elif kind is ast.Expr:
            self.expression_statement(node.value, state)
        elif kind is ast.Import and [(alias.name, alias.asname) for alias in node.names] == [("math", None)]:
            state["math"] = math
        elif kind is not ast.Pass and (kind is not ast.Assert or self.test(node.test, state) is not True):
            raise CannotTell

    def expression_statement(self, node: Any, state: State) -> None:
        is_plain_call = type(node) is ast.Call and type(node.func) is ast.Name and not node.keywords
        function = self.value(node.func, state) if is_plain_call else None
        if type(function) is type(name_of):
            self.call_as_statement(function, self.arguments(node, state, False), state)
        else:
            self.effect(node, state)

    def assign(self, target: Any, value: Any, state: State) -> None:
        if type(target) is ast.Name:
            state[target.id] = value
        elif type(target) is ast.Subscript:
            self.store(self.value(target.value, state), self.place(target.slice, state), value, state)
        elif type(value) in (tuple, list) and len(value) == len(target.elts) and PENDING not in state:
            state[PENDING] = tuple(value)
            for index, part in enumerate(target.elts):
                self.assign(part, state[PENDING][index], state)
            del state[PENDING]
        else:
            raise CannotTell

    def augment(self, node: Any, state: State) -> None:
        old = self.value(node.target, state)
        new = self.binary(name_of(node.op), old, self.value(node.value, state))
        if kind_of(old) is list:
            self.replace(old, new, state)
        else:
            self.assign(node.target, new, state)

    def store(self, items: Any, place: Any, value: Any, state: State) -> None:
        if kind_of(items) is dict and (type(items) is Growing or type(place) is Span):
            self.replace(items, self.with_key(items, place), state)
            return
        if type(items) not in (list, dict) or not self.is_real(place):
            raise CannotTell
        copy = self.copy_of(items)
        copy[place] = value
        self.replace(items, copy, state)

    def with_key(self, items: Any, key: Any) -> Growing:
        """A set or a dictionary that may have gained one."""
        if type(key) not in (Span, int, str):
            raise CannotTell
        return Growing(kind_of(items), Span(max(outline_of(items, self.budget).length.flat().low, 1), INF))

    def effect(self, node: Any, state: State) -> Any:
        """The value of an expression that is all of its statement, and so may change an object."""
        if type(node) is not ast.Call or getattr(node.func, "attr", "") not in CHANGING_METHODS or node.keywords:
            return self.value(node, state)
        method: Any = node.func
        name = method.attr
        items = self.value(method.value, state)
        arguments = [self.value(argument, state) for argument in node.args]

        if kind_of(items) is list and name in ("append", "extend"):
            (added,) = arguments
            self.replace(items, self.binary("Add", items, [added] if name == "append" else added), state)
            return None
        if kind_of(items) is set and name == "add" and (type(items) is Growing or type(arguments[0]) is Span):
            self.replace(items, self.with_key(items, *arguments), state)
            return None
        is_whole = type(items) is set and name != "pop" and self.budget.holds_only_scalars(items)
        if not (is_whole or self.is_real(items)) or not self.is_real(arguments):
            raise CannotTell
        copy = self.copy_of(items)
        result = getattr(copy, name)(*arguments)
        self.replace(items, copy, state)
        return result

    def copy_of(self, items: Any) -> Any:
        self.budget.spend(len(items) // ITEMS_A_UNIT if len(items) > MAX_GROWING_ITEMS else 1)
        return items.copy()

    def replace(self, old: Any, new: Any, state: State) -> None:
        self.has_changed_object = True
        replacement = Replacement(old, new, self.budget)
        if self.reading_calls or self.has_read_outer_object or replacement.rebuild(self.sources) is not self.sources:
            raise CannotTell
        # What is put into an object must not hold that object.
        if type(new) is not set and replacement.rebuild(new) is not new:
            raise CannotTell
        for name, value in state.items():
            state[name] = replacement.within(value)

    def round_of(self, loop: Any, state: State, exits: Exits) -> State | None:
        """The state after the loop's body."""
        end = self.block(loop.body, state, exits)
        continues, exits.continues = exits.continues, []
        return merge([end, *continues], self.budget)

    def inner_while(self, node: Any, start: State, outer: Exits) -> State | None:
        exits = Exits()
        ends: list[State | None] = []
        state: State | None = start
        single_rounds = 0
        passes = 0
        while state is not None:
            truth = self.test(node.test, state)
            if truth is not True:
                ends.append(dict(state))
            if truth is False:
                break
            if truth is True and not passes and single_rounds < MAX_SINGLE_ROUNDS:
                single_rounds += 1
                state = self.round_of(node, state, exits)
            else:
                passes += 1
                state = self.widened(state, self.round_of(node, dict(state), exits), passes)
        return merge([self.block(node.orelse, merge(ends, self.budget), outer), *exits.breaks], self.budget)

    def inner_for(self, node: Any, start: State, outer: Exits) -> State | None:
        exits = Exits()
        known_sources = len(self.sources)
        # A generator would run between the rounds.
        if type(node.iter) is ast.GeneratorExp:
            raise CannotTell
        items = self.items(node.iter, start, self.sources)
        end: State | None = start
        if type(items) is list:
            for item in items:
                if end is not None:
                    self.assign(node.target, item, end)
                    end = self.round_of(node, end, exits)
        else:
            state: State | None = start
            passes = 0
            while state is not None:
                end, passes = state, passes + 1
                inside = dict(state)
                self.assign(node.target, items, inside)
                state = self.widened(state, self.round_of(node, inside, exits), passes)
        del self.sources[known_sources:]
        return merge([self.block(node.orelse, end, outer), *exits.breaks], self.budget)

    def widened(self, before: State, after: State | None, passes: int) -> State | None:
        """The state for another pass over an inner loop, or None if `before` stands for all its rounds."""
        if passes > MAX_PASSES:
            raise CannotTell
        if after is None:
            return None
        merger = Merger(self.budget, widens=True)
        state = merger.states({**dict.fromkeys(after, UNKNOWN), **before}, after)
        return state if merger.has_changed else None
