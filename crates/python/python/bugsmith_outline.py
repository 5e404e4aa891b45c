"""Reads from a problem's text how its tests and a sample's program are to meet. It runs neither.

The tests may use names that they do not define. Each is one of two kinds:

- An *asked* name is the sample's to define. It is the entry point, or the prompt mentions it and
  leaves it to the solution.
- Any other is a *helper*, which the tests take from the reference.
"""

from __future__ import annotations

import _ast as ast
import builtins

from bugsmith_script import script_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

BUILT_INS = frozenset(vars(builtins))
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# One of these makes a program of a prompt that has no solution.
EMPTY_BODIES = ("", " pass", "\n    pass", "\n        pass")

# Tests that use one of these change the program's surroundings, or look at its process.
SHARING_NAMES = frozenset(
    "patch pyfakefs freezegun MonkeyPatch builtins __builtins__ settrace setprofile tracemalloc process_time "
    "getrusage threading ThreadPoolExecutor gather create_task catch_warnings assertNoLogs".split()
)
# An examiner passes on a change of these.
PASSED_ON = ("sys.stdin", "sys.stdout", "sys.stderr", "os.environ")

# Tests that use only these modules, and none of these names, leave nothing behind in their process.
TAME_MODULES = frozenset(
    "__future__ bisect cmath collections copy dataclasses datetime enum fractions functools heapq itertools json "
    "math numpy operator random re statistics string typing".split()
)
UNTAME_NAMES = frozenset(
    "open input exec eval setattr delattr vars __import__ __dict__ register seterr set_printoptions "
    "load save savetxt loadtxt tofile fromfile".split()
)


class Code:
    """The tests or the reference."""

    def __init__(self, source: str, file_name: str, code: CodeType | None = None) -> None:
        self.source = source
        self.tree = parse(source, file_name)
        self.code = code or compile(self.tree, file_name, "exec", 0, True)
        self.statements = all_statements(self.tree)
        self.names = names_in(self.code)
        self.defined = defined_names(self.tree.body)


class Outline:
    """`to_fields` gives what `Exam` in `bugsmith_exam.py` reads."""

    def __init__(self) -> None:
        self.asked: set[str] = set()
        # The classes whose objects travel as data, since each side has the class.
        self.common_classes: set[str] = set()
        # What the tests import, and the reference if they need it.
        self.modules: set[str] = set()
        # The reference, if the tests need anything of it.
        self.helpers: CodeType | None = None
        # Whether the tests could tell a copy of an argument or a result from the thing itself.
        self.tracks_objects = False
        # The calls that the tests will make, if those are known ahead.
        self.script: bytes | None = None
        self.is_tame = True
        self.must_share = False

    def to_fields(self) -> tuple[object, ...]:
        names = [tuple(sorted(group)) for group in (self.asked, self.common_classes, self.modules)]
        return (*names, self.helpers, self.script, self.tracks_objects, self.is_tame, self.must_share)

    def read(self, entry_point: str, prompt: str, solution: str, tests: Code) -> None:
        """The `solution` is empty if the problem has none."""
        reference = parse_reference(prompt, solution)
        # `Solution().solve` asks for `Solution`.
        entry_names = set(words_of(entry_point)[:1])
        self.asked = entry_names | left_to_solution(reference.tree, prompt, bool(solution), entry_names)
        for node in reference.tree.body:
            if type(node) is ast.ClassDef and node.name not in self.asked:
                if is_in_prompt(node, prompt) or node.name in tests.names:
                    self.common_classes.add(node.name)

        # What the reference's top level merely reads is among its names too.
        bound = set(reference.code.co_names) - (BUILT_INS - reference.defined)
        has_star = "*" in imported_names(reference.tree.body)
        running = [tests]
        if has_star or self.common_classes or (tests.names & bound) - self.asked - {"check"}:
            self.helpers = reference.code
            running.append(reference)
        else:
            self.asked &= tests.names
        if not solution:
            self.asked |= tests.names - tests.defined - bound - BUILT_INS - imported_names(tests.statements)

        defined = tests.defined | reference.defined
        self.read_effects(running, defined)
        self.tracks_objects = not only_compares(tests, defined - entry_names)
        if self.is_tame and not self.tracks_objects and not tests.names & self.asked:
            check = next(node for node in tests.tree.body if type(node) is ast.FunctionDef)
            self.script = script_of(tests.source, check)

    def read_effects(self, running: list[Code], defined: set[str]) -> None:
        """Finds what the code that is `running` in the tests' process does to it. The tests come first."""
        statements = [node for code in running for node in code.statements]
        self.modules = imported_modules(statements)
        imported = imported_names(statements)
        changes_module = any(changes(node, imported, ()) for node in statements)
        has_untame_name = any(code.names & UNTAME_NAMES for code in running)
        self.is_tame = self.modules <= TAME_MODULES and not changes_module and not has_untame_name

        tests = running[0]
        patches = any(changes(node, imported, PASSED_ON) for node in tests.statements)
        mentioned = tests.names | imported_modules(tests.statements)
        self.must_share = patches or bool(mentioned & (SHARING_NAMES - defined))


def parse(source: str, file_name: str) -> Any:
    return compile(source, file_name, "exec", ast.PyCF_ONLY_AST, True)


def parse_reference(prompt: str, solution: str) -> Code:
    for ending in (solution, *EMPTY_BODIES):
        try:
            return Code(prompt + ending, "<reference>")
        except (SyntaxError, ValueError, RecursionError):
            continue
    return Code("", "<reference>")


def words_of(text: str) -> list[str]:
    separators = {ord(character): " " for character in set(text) if not ("_" + character).isidentifier()}
    return text.translate(separators).split()


def left_to_solution(reference: ast.Module, prompt: str, has_solution: bool, entry_names: set[str]) -> set[str]:
    if not has_solution:
        last = [node for node in reference.body[-1:] if type(node) in DEFINITIONS]
        return defined_names(last + [node for node in reference.body if is_stub(node)])
    written = [node for node in reference.body if not is_in_prompt(node, prompt)]
    names = defined_names(written) - entry_names
    return names and names & set(words_of(prompt))


def is_in_prompt(node: Any, prompt: str) -> bool:
    end = (prompt.count("\n") + 1, len(prompt.rpartition("\n")[2].encode()))
    return (node.end_lineno, node.end_col_offset) <= end


def is_stub(node: Any) -> bool:
    if type(node) is ast.ClassDef:
        return any(map(is_stub, node.body))
    return type(node) in DEFINITIONS and all(map(does_nothing, node.body))


def does_nothing(node: Any) -> bool:
    return type(node) in (ast.Pass, ast.Raise) or (type(node) is ast.Expr and type(node.value) is ast.Constant)


def all_statements(tree: ast.Module) -> list[Any]:
    # The list grows while it is walked.
    statements: list[Any] = list(tree.body)
    for node in statements:
        statements += inner_statements(node)
    return statements


def inner_statements(node: Any) -> list[Any]:
    children: list[Any] = []
    for field in ("body", "orelse", "handlers", "finalbody"):
        children += getattr(node, field, ())
    return children


def targets_of(node: Any) -> list[Any]:
    if type(node) in (ast.AnnAssign, ast.AugAssign):
        return [node.target]
    # The list grows while it is walked.
    targets = list(node.targets) if type(node) in (ast.Assign, ast.Delete) else []
    for target in targets:
        targets += getattr(target, "elts", ())
    return targets


def defined_names(statements: list[Any]) -> set[str]:
    names = set()
    for node in statements:
        if type(node) in DEFINITIONS:
            names.add(node.name)
        names.update(target.id for target in targets_of(node) if type(target) is ast.Name)
    return names


def imported_names(statements: list[Any]) -> set[str]:
    names: set[str] = set()
    for node in statements:
        if type(node) in (ast.Import, ast.ImportFrom):
            names.update(alias.asname or alias.name.partition(".")[0] for alias in node.names)
    return names


def imported_modules(statements: list[Any]) -> set[str]:
    modules: set[str] = set()
    for node in statements:
        if type(node) is ast.Import:
            modules.update(alias.name for alias in node.names)
        elif type(node) is ast.ImportFrom:
            modules.add(node.module or "")
    return {module.partition(".")[0] for module in modules}


def changes(node: Any, modules: set[str], exceptions: tuple[str, ...]) -> bool:
    """Whether this is like `time.sleep = fake`."""
    for target in targets_of(node):
        path: list[str] = []
        while type(target) in (ast.Attribute, ast.Subscript):
            path.insert(0, getattr(target, "attr", ""))
            target = target.value
        if path and getattr(target, "id", "") in modules and f"{target.id}.{path[0]}" not in exceptions:
            return True
    return False


def names_in(code: CodeType) -> set[str]:
    """The global names and the attributes that some code mentions. Its tree would be slow to walk."""
    names = set(code.co_names)
    for inner in inner_code(code):
        names |= names_in(inner)
    return names


def inner_code(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if type(constant) is type(code)]


def only_compares(tests: Code, variables: set[str]) -> bool:
    """Whether the tests are one `check` that keeps nothing: no argument, and no result."""
    functions = [inner for inner in inner_code(tests.code) if inner.co_name != "__annotate__"]
    if len(functions) != 1 or not all(map(only_declares, tests.tree.body)):
        return False
    check = functions[0]
    if check.co_nlocals != 1 or check.co_argcount != 1 or inner_code(check) or variables & set(check.co_names):
        return False
    return all(map(keeps_nothing, tests.statements[len(tests.tree.body) :]))


def only_declares(node: Any) -> bool:
    if type(node) in (ast.Assign, ast.Expr):
        # HumanEval's tests start with a dictionary of texts.
        values = getattr(node.value, "values", [node.value])
        return all(type(value) is ast.Constant for value in values)
    is_plain_function = type(node) is ast.FunctionDef and not node.decorator_list
    return is_plain_function or type(node) in (ast.Import, ast.ImportFrom)


def keeps_nothing(node: Any) -> bool:
    if type(node) is not ast.Assert:
        return type(node) in (ast.Expr, ast.Pass)
    test: Any = node.test
    compares_identity = any(type(operator) in (ast.Is, ast.IsNot) for operator in getattr(test, "ops", ()))
    return not compares_identity or type(test.comparators[0]) is ast.Constant
