"""Tries a proof on random loops in an early round, and then runs each one that it calls endless.

Usage: proofs.py [SEED LOOPS]
"""

import math
import random
import sys

from bugsmith_proof import Proof
from bugsmith_source import PROGRAM, Source
from bugsmith_spans import INF
from bugsmith_states import Budget

ROUNDS = 1500
NUMBERS = ["0", "1", "1", "2", "3", "-1", "-2", "7", "40", "300", "-300", "1000", "0.5", "-1.5", "1.01", "1e300"]


def number(draw, depth=2):
    if depth == 0 or draw.random() < 0.35:
        return draw.choice([*"aabbc", draw.choice(NUMBERS), draw.choice(NUMBERS), "len(items)", "len(text)"])
    left, right = number(draw, depth - 1), number(draw, depth - 1)
    forms = [f"({left} {operator} {right})" for operator in ["+", "+", "-", "-", "/", "//", "%", "&", "|"]]
    forms += [f"({left} {operator} {draw.choice(NUMBERS[:7])})" for operator in ["*", "*", "%", ">>", "<<"]]
    forms += [f"{name}({left})" for name in ["abs", "int", "round", "-", "math.sqrt", "math.floor", "halve"]]
    forms += [f"min({left}, {right})", f"max({left}, {right})", f"sum([{left}, {right}])", f"({left} or {right})"]
    forms += [
        "items[-1]",
        "other[-2]",
        f"items[{left}]",
        f"items[int({left} / 2)]",
        "len(other)",
        f"({left} * len(text))",
    ]
    return draw.choice(forms)


def condition(draw):
    # An exit that comes only after many rounds is what a wrong proof would miss.
    if draw.random() < 0.5:
        return f"{number(draw, draw.randint(0, 1))} {draw.choice(['< 300', '> -300', '!= 100', '!= -100'])}"
    if draw.random() < 0.2:
        return f"{condition(draw)} {draw.choice(['and', 'or', 'and not'])} {condition(draw)}"
    comparisons = [f"{number(draw)} {operator} {number(draw, 1)}" for operator in ["<", "<=", ">", ">=", "==", "!="]]
    return draw.choice([*comparisons, *comparisons, number(draw), f"{number(draw, 1)} in other", "text[-1] == 'x'"])


def statement(draw, depth=1):
    name = draw.choice("abc")
    if depth and draw.random() < 0.35:
        headers = [f"if {condition(draw)}:"] * 4 + [f"for c in range({name} % 5):", "for c in other[:2]:"]
        lines = [draw.choice(headers), *("    " + line for line in statement(draw, 0))]
        if draw.random() < 0.4:
            lines += ["else:", *("    " + line for line in statement(draw, 0))]
        return lines
    forms = [f"{name} = {number(draw)}", f"{name} += {number(draw, 1)}", f"{name} -= {draw.choice(NUMBERS)}"] * 3
    forms += [f"items.append({number(draw, 1)})", "text += 'xy'", "a, b = b, a", f"other[0] = {name}", "items.pop()"]
    forms += [f"{name} {operator} {draw.choice(NUMBERS)}" for operator in ["+=", "+=", "-=", "*="] * 2]
    forms += [f"push(other, {name})", "c = a"]
    return [draw.choice(forms + ([] if depth else ["break", "continue", "return", "other = items"]))]


def program(draw):
    lines = ["def halve(n):", "    if n % 2:", "        return n", "    return n // 2"]
    lines += ["def push(row, n):", "    if n > 2:", "        return", "    row.append(n)", "def f():"]
    lines += [f"    {name} = {draw.choice(NUMBERS)}" for name in "abc"]
    lines += ["    items, text = [1, 2, 3], 'x'", f"    other = {draw.choice(['items', '[4, 5]'])}"]
    lines.append(f"    while {draw.choice([condition(draw), condition(draw), 'True'])}:")
    for _ in range(draw.randint(1, 4)):
        lines += ["        " + line for line in statement(draw)]
    return "\n".join(lines) + "\n"


class Enough(BaseException):
    pass


class Trial:
    def __init__(self, text, proof_round):
        self.text = text
        self.source = Source(text)
        self.loop = self.source.tree.body[-1].body[-1]
        self.proof_round = proof_round
        self.rounds = 0
        self.proof = None

    def on_round(self):
        self.rounds += 1
        if self.rounds == self.proof_round:
            try:
                proof = Proof(self.source, self.loop, sys._getframe(1), Budget(4000))
                proof.from_head()
            except Exception:
                raise Enough from None
            self.proof = proof
        if self.rounds == ROUNDS:
            raise Enough

    def run(self):
        lines = self.text.split("\n")
        lines.insert(self.loop.lineno, "        on_round()")
        names = {"math": math, "on_round": self.on_round}
        exec(compile("\n".join(lines), PROGRAM, "exec"), names)
        try:
            ending = names["f"]()
        except Enough:
            return
        except Exception as error:
            ending = error
        # A proof says so itself if it holds only until an integer outgrows a float.
        is_foreseen = self.proof and type(ending) is OverflowError and self.proof.worker.safe_bits < INF
        assert not self.proof or is_foreseen, f"it ends with {ending!r} in round {self.rounds}:\n{self.text}"


def main(seed=0, loops=4000):
    draw = random.Random(seed)
    proved = 0
    for _ in range(loops):
        trial = Trial(program(draw), draw.choice([1, 2, 5, 30]))
        trial.run()
        proved += trial.proof is not None
    assert proved > loops // 10, f"only {proved} loops were proved endless"
    print(proved, "proved")


main(*map(int, sys.argv[1:]))
