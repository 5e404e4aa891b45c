"""Translates a loop that only does arithmetic into the instructions that `numeric_loop.rs` runs."""

from __future__ import annotations

import _ast as ast
import struct

from bugsmith_expressions import name_of
from bugsmith_spans import CannotTell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from bugsmith_states import State

    # The fields of `Instruction`, in their order.
    Instruction = list[Any]

# Below this, every integer is a float too.
MAX_EXACT = 1 << 53
ARITHMETIC = ("Add", "Sub", "Mult", "Div", "FloorDiv", "Mod")
COMPARISONS = ("Eq", "NotEq", "Lt", "LtE", "Gt", "GtE")


def describe_loop(loop: Any, state: State, steps_left: int) -> str:
    """The loop is at the start of a round, in this `state`. Any exception means that it does more."""
    floats = {name for name, value in state.items() if type(value) is float}
    while True:
        translator = Translator(state, floats)
        translator.choose(loop.test, loop.body, [ast.Break()])
        if floats.isdisjoint(translator.may_get_integers):
            break
        floats -= translator.may_get_integers

    bits = [struct.unpack("Q", struct.pack("d", value))[0] for value in translator.registers]
    # It is slow to import, and few looks come this far.
    import json

    return json.dumps({"round": translator.code, "register_bits": bits, "steps_left": steps_left})


class Translator:
    """The method for an expression returns the register of its value."""

    def __init__(self, state: State, floats: set[str]) -> None:
        """The variables in `floats` are taken never to hold an integer."""
        self.state = state
        self.floats = floats
        self.may_get_integers: set[str] = set()
        self.code: list[Instruction] = []
        self.registers: list[float] = []
        self.float_registers: set[int] = set()
        self.variables: dict[str, int] = {}

    def register(self, value: Any, is_float: bool) -> int:
        if type(value) is not float and (type(value) is not int or abs(value) >= MAX_EXACT):
            raise CannotTell
        if is_float:
            self.float_registers.add(len(self.registers))
        self.registers.append(float(value))
        return len(self.registers) - 1

    def variable(self, node: Any) -> int:
        if node.id not in self.variables:
            self.variables[node.id] = self.register(self.state[node.id], node.id in self.floats)
        return self.variables[node.id]

    def emit(self, operation: str, left: int, right: int = 0, is_float: bool = False) -> int:
        result = self.register(0, is_float)
        self.code.append([operation, result, left, right, is_float])
        return result

    def choose(self, test: Any, body: list[Any], otherwise: list[Any]) -> None:
        """A jump has its target in the place of a result."""
        past_body = ["JumpIfZero", 0, self.test(test), 0, False]
        self.code.append(past_body)
        self.block(body)
        past_all = ["Jump", 0, 0, 0, False]
        if otherwise:
            self.code.append(past_all)
        past_body[1] = len(self.code)
        self.block(otherwise)
        past_all[1] = len(self.code)

    def block(self, nodes: list[Any]) -> None:
        for node in nodes:
            self.statement(node, type(node))

    def statement(self, node: Any, kind: type) -> None:
        if kind is ast.If:
            self.choose(node.test, node.body, node.orelse)
        elif kind is ast.Assign and len(node.targets) == 1:
            self.assign(node.targets[0], node.value)
        elif kind is ast.AugAssign:
            self.assign(node.target, ast.BinOp(node.target, node.op, node.value))
        elif kind is ast.Expr and node.value.func.attr == "append":
            # A list is no number, so the loop can neither read nor replace it.
            if type(self.state[node.value.func.value.id]) is not list or len(node.value.args) != 1:
                raise CannotTell
            self.emit("Append", self.value(node.value.args[0]))
        elif kind is not ast.Pass:
            # Whatever else it is, the run is left to Python if it ever comes here.
            self.emit("Leave", 0)

    def assign(self, target: Any, node: Any) -> None:
        register = self.value(node)
        if register not in self.float_registers:
            self.may_get_integers.add(target.id)
        if type(node) is ast.BinOp:
            # The last instruction can write to the variable at once.
            self.code[-1][1] = self.variable(target)
        else:
            self.code.append(["Copy", self.variable(target), register, 0, True])

    def test(self, node: Any) -> int:
        """Every operand is worked out. One that raises an exception only leaves the run to Python."""
        if type(node) is ast.BoolOp:
            result, *others = [self.test(operand) for operand in node.values]
            for other in others:
                result = self.emit(name_of(node.op), result, other)
            return result
        if type(node) is ast.UnaryOp and type(node.op) is ast.Not:
            return self.emit("Eq", self.test(node.operand), self.register(0, False))
        if type(node) is ast.Compare and len(node.ops) == 1 and name_of(node.ops[0]) in COMPARISONS:
            return self.emit(name_of(node.ops[0]), self.value(node.left), self.value(node.comparators[0]))
        if type(node) is ast.Constant and node.value is True:
            return self.register(1, False)
        return self.value(node)

    def value(self, node: Any) -> int:
        kind = type(node)
        if kind is ast.Name:
            return self.variable(node)
        if kind is ast.Constant:
            return self.register(node.value, type(node.value) is float)
        if kind is ast.BinOp:
            return self.arithmetic(node.op, node.left, node.right)
        if kind is ast.UnaryOp and type(node.op) is ast.USub:
            return self.arithmetic(ast.Sub(), ast.Constant(0), node.operand)
        function = self.state[node.func.id]
        if (function is not int and function is not abs) or len(node.args) != 1 or node.keywords:
            raise CannotTell
        operand = self.value(node.args[0])
        if function is int:
            return self.emit("Int", operand)
        return self.emit("Abs", operand, is_float=operand in self.float_registers)

    def arithmetic(self, operator: Any, left: Any, right: Any) -> int:
        name = name_of(operator)
        if name not in ARITHMETIC:
            raise CannotTell
        first, second = self.value(left), self.value(right)
        return self.emit(name, first, second, name == "Div" or not self.float_registers.isdisjoint((first, second)))
