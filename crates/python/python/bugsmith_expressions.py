"""Works out an expression on a state. No expression changes anything, and what is not listed here ends the proof."""

from __future__ import annotations

import _ast as ast
import math

from bugsmith_operations import CONSUMERS, Operations, is_among, lighten, negation
from bugsmith_spans import EITHER, CannotTell, Span, whole
from bugsmith_states import SCALARS, SEQUENCES, UNKNOWN, Merger, Opaque

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from bugsmith_states import State

# A loop over more numbers is worked out once, for all of them together.
MAX_SINGLE_ROUNDS = 100


class Expressions(Operations):
    def look_up(self, name: str, state: State) -> Any:
        raise NotImplementedError

    def call_own(self, function: Any, arguments: list[Any]) -> Any:
        """Works out a function of the program's."""
        raise NotImplementedError

    def assign(self, target: Any, value: Any, state: State) -> None:
        raise NotImplementedError

    def value(self, node: Any, state: State) -> Any:
        self.budget.spend(1)
        kind = type(node)
        if kind is ast.Name:
            return lighten(self.look_up(node.id, state))
        if kind is ast.Constant:
            return node.value
        if kind is ast.BinOp:
            return self.binary(name_of(node.op), self.value(node.left, state), self.value(node.right, state))
        if kind is ast.Compare:
            return self.comparison(node, state)
        if kind is ast.Call:
            return self.called(node, state)
        if kind is ast.Subscript:
            return self.item(self.value(node.value, state), self.place(node.slice, state))
        if kind is ast.UnaryOp:
            return self.unary(node, state)
        if kind is ast.Tuple or kind is ast.List:
            items = [self.value(item, state) for item in node.elts]
            return tuple(items) if kind is ast.Tuple else items
        if kind is ast.ListComp:
            return self.comprehension(node, node.generators, dict(state))
        if kind is ast.BoolOp:
            return self.first_decisive(node, state)
        if kind is ast.IfExp:
            return self.choice(node, state)
        if kind is ast.JoinedStr:
            return self.formatted(node, state)
        if kind is ast.Attribute and self.value(node.value, state) is math:
            return getattr(math, node.attr)
        raise CannotTell

    def test(self, node: Any, state: State) -> Any:
        """True, False or EITHER."""
        if type(node) is not ast.BoolOp:
            return self.truth(self.value(node, state))
        decisive = type(node.op) is ast.Or
        result: Any = not decisive
        for operand in node.values:
            truth = self.test(operand, state)
            if truth is decisive:
                return decisive
            if truth is EITHER:
                result = EITHER
        return result

    def one_of(self, values: list[Any]) -> Any:
        result = values[0]
        # A merged collection would not show which of the state's objects it is.
        are_scalars = all(type(value) in SCALARS or type(value) is Span for value in values)
        for value in values[1:]:
            result = Merger(self.budget).values(result, value) if are_scalars else UNKNOWN
        if result is not UNKNOWN:
            return result
        truths = [self.truth(value) for value in values]
        return Opaque(truths[0] if all(truth is truths[0] for truth in truths) else EITHER)

    def first_decisive(self, node: Any, state: State) -> Any:
        results = []
        for operand in node.values[:-1]:
            value = self.value(operand, state)
            truth = self.truth(value)
            if truth is EITHER:
                results.append(value)
            elif truth is (type(node.op) is ast.Or):
                return self.one_of([*results, value])
        return self.one_of([*results, self.value(node.values[-1], state)])

    def choice(self, node: Any, state: State) -> Any:
        truth = self.test(node.test, state)
        branches = [node.body, node.orelse] if truth is EITHER else [node.body if truth else node.orelse]
        return self.one_of([self.value(branch, state) for branch in branches])

    def comparison(self, node: Any, state: State) -> Any:
        result: Any = True
        left = self.value(node.left, state)
        for operator, operand in zip(node.ops, node.comparators):
            right = self.value(operand, state)
            truth = self.compare(name_of(operator), left, right)
            if truth is False:
                return False
            if truth is EITHER:
                result = EITHER
            left = right
        return result

    def unary(self, node: Any, state: State) -> Any:
        if type(node.op) is ast.Not:
            return negation(self.test(node.operand, state))
        operand = self.value(node.operand, state)
        if type(node.op) is ast.Invert:
            return self.binary("Sub", -1, whole(operand).simplest())
        if type(operand) in SEQUENCES:
            raise CannotTell
        return self.binary("Mult", operand, -1 if type(node.op) is ast.USub else 1)

    def place(self, node: Any, state: State) -> Any:
        if type(node) is ast.Slice:
            return slice(*[part and self.value(part, state) for part in (node.lower, node.upper, node.step)])
        # Python 3.8 wraps an index.
        return self.value(node.value if name_of(node) == "Index" else node, state)

    def formatted(self, node: Any, state: State) -> Any:
        text: Any = ""
        for part in node.values:
            if type(part) is ast.FormattedValue and (part.format_spec or part.conversion != -1):
                raise CannotTell
            value = self.value(part.value if type(part) is ast.FormattedValue else part, state)
            text = self.binary("Add", text, self.text_of(value))
        return text

    def called(self, node: Any, state: State) -> Any:
        if type(node.func) is ast.Attribute:
            owner = self.value(node.func.value, state)
            if owner is not math:
                if node.keywords:
                    raise CannotTell
                return self.call_method(owner, node.func.attr, self.arguments(node, state, node.func.attr == "join"))

        function = self.value(node.func, state)
        arguments = self.arguments(node, state, is_among(function, CONSUMERS))
        if type(function) is type(name_of) and not node.keywords:
            return self.call_own(function, arguments)
        keywords = {keyword.arg: self.value(keyword.value, state) for keyword in node.keywords}
        return self.call(function, arguments, keywords)

    def arguments(self, node: Any, state: State, consumes: bool) -> list[Any]:
        if consumes and len(node.args) == 1 and type(node.args[0]) in (ast.GeneratorExp, ast.Call):
            return [self.single_items(node.args[0], state)]
        return [self.value(argument, state) for argument in node.args]

    def comprehension(self, node: Any, generators: list[Any], state: State) -> list[Any]:
        if not generators:
            return [self.value(node.elt, state)]
        results = []
        generator = generators[0]
        for item in self.single_items(generator.iter, state):
            if type(generator.target) not in (ast.Name, ast.Tuple) or generator.is_async:
                raise CannotTell
            self.assign(generator.target, item, state)
            if all(self.sure_test(condition, state) for condition in generator.ifs):
                results += self.comprehension(node, generators[1:], state)
        return results

    def sure_test(self, node: Any, state: State) -> Any:
        truth = self.test(node, state)
        if truth is EITHER:
            raise CannotTell
        return truth

    def single_items(self, node: Any, state: State) -> list[Any]:
        items = self.items(node, state, [])
        if type(items) is not list:
            raise CannotTell
        return items

    def items(self, node: Any, state: State, sources: list[Any]) -> Any:
        """What a loop over this gets: a list of the items, or a span that holds each of any number of them.
        The collections that they come from are added to `sources`."""
        if type(node) is ast.GeneratorExp:
            # It would see what the loop changes meanwhile.
            sources += state.values()
            return self.comprehension(node, node.generators, dict(state))

        is_plain_call = type(node) is ast.Call and type(node.func) is ast.Name and not node.keywords
        function = self.value(node.func, state) if is_plain_call else None
        if function is range:
            return self.numbers([self.value(argument, state) for argument in node.args])
        if is_among(function, (enumerate, reversed)) and len(node.args) == 1 or function is zip:
            columns = [self.items(argument, state, sources) for argument in node.args]
            return list(function(*columns))  # type: ignore[misc]

        items = self.value(node, state)
        if type(items) not in (*SEQUENCES, range, dict):
            raise CannotTell
        self.budget.spend(len(items))
        sources.append(items)
        return list(items)

    def numbers(self, arguments: list[Any]) -> Any:
        if all(type(argument) is int for argument in arguments) and not range(*arguments)[MAX_SINGLE_ROUNDS:]:
            return list(range(*arguments))
        start, stop, step = [0, *arguments, 1] if len(arguments) == 1 else [*arguments, 1][:3]
        start, stop = whole(start), whole(stop)
        if type(step) is not int or step == 0 or len(arguments) > 3:
            raise CannotTell
        if self.compare("Lt" if step > 0 else "Gt", start, stop) is False:
            return []
        start, stop = start.flat(), stop.flat()
        return Span(start.low, stop.high - 1) if step > 0 else Span(stop.low + 1, start.high)


def name_of(node: Any) -> str:
    return str(type(node).__name__)
