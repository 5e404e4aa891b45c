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

    def read(
        self, entry_point: str, prompt: str, solution: str, source: str, tests: ast.Module, code: CodeType
    ) -> None:
        """The `solution` is empty if the problem has none. The other three are all the tests."""
        reference, reference_code = parse_reference(prompt, solution)
        used = names_in(code)
        own = defined_names(tests.body)
        # `Solution().solve` asks for `Solution`.
        entry_names = set(words_of(entry_point)[:1])
        self.asked = entry_names | left_to_solution(reference, prompt, bool(solution), entry_names)
        given = [node for node in reference.body if is_in_prompt(node, prompt)]
        for node in reference.body:
            if type(node) is ast.ClassDef and node.name not in self.asked and (node in given or node.name in used):
                self.common_classes.add(node.name)

        defined = defined_names(reference.body)
        # What the reference's top level merely reads is among its names too.
        bound = set(reference_code.co_names) - (BUILT_INS - defined)
        own_statements = all_statements(tests)
        statements = list(own_statements)
        has_star = any("*" in imported_names([node]) for node in reference.body)
        if has_star or self.common_classes or (used & bound) - self.asked - {"check"}:
            self.helpers = reference_code
            statements += all_statements(reference)
        else:
            self.asked &= used
        if not solution:
            self.asked |= used - own - bound - BUILT_INS - imported_names(statements)

        self.modules = imported_modules(statements)
        modules = imported_names(statements)
        changes_module = any(changes(node, modules, ()) for node in statements)
        touched = used | names_in(self.helpers) if self.helpers else used
        self.is_tame = self.modules <= TAME_MODULES and not (changes_module or touched & UNTAME_NAMES)
        patches = any(changes(node, modules, PASSED_ON) for node in own_statements)
        self.must_share = patches or bool((used | imported_modules(own_statements)) & SHARING_NAMES - own - defined)
        variables = (own | defined) - entry_names
        self.tracks_objects = not only_compares(tests, own_statements, code, variables)
        if self.is_tame and not self.tracks_objects and not used & self.asked:
            check = next(node for node in tests.body if type(node) is ast.FunctionDef)
            self.script = script_of(source, check)


def parse_reference(prompt: str, solution: str) -> tuple[ast.Module, CodeType]:
    for ending in (solution, *EMPTY_BODIES):
        try:
            tree: Any = compile(prompt + ending, "<reference>", "exec", ast.PyCF_ONLY_AST, True)
            return tree, compile(tree, "<reference>", "exec", 0, True)
        except (SyntaxError, ValueError, RecursionError):
            continue
    return parse_reference("", "")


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


def only_compares(tests: ast.Module, statements: list[Any], code: CodeType, variables: set[str]) -> bool:
    """Whether the tests are one `check` that keeps nothing: no argument, and no result."""
    functions = [inner for inner in inner_code(code) if inner.co_name != "__annotate__"]
    if len(functions) != 1 or any(
        type(node) not in (ast.Import, ast.ImportFrom) and not is_constant_or_check(node) for node in tests.body
    ):
        return False
    check = functions[0]
    if check.co_nlocals != 1 or check.co_argcount != 1 or inner_code(check) or variables & set(check.co_names):
        return False
    return all(map(keeps_nothing, statements[len(tests.body) :]))


def is_constant_or_check(node: Any) -> bool:
    if type(node) in (ast.Assign, ast.Expr):
        # HumanEval's tests start with a dictionary of texts.
        values = getattr(node.value, "values", [node.value])
        return all(type(value) is ast.Constant for value in values)
    return type(node) is ast.FunctionDef and not node.decorator_list


def keeps_nothing(node: Any) -> bool:
    if type(node) is not ast.Assert:
        return type(node) in (ast.Expr, ast.Pass)
    test: Any = node.test
    compares_identity = any(type(operator) in (ast.Is, ast.IsNot) for operator in getattr(test, "ops", ()))
    return not compares_identity or type(test.comparators[0]) is ast.Constant
