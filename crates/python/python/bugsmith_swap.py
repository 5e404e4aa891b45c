"""Gives a function that is already imported the code of its changed text."""

from __future__ import annotations
import __future__

import ast
import functools
import gc
import linecache
import os
import sys
import warnings
from importlib.machinery import SourceFileLoader
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType

from bugsmith_guarded_code import guard_functions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Swap = tuple[FunctionType, CodeType]

# Beyond this, compiling ahead would delay a short job by seconds.
MAX_BYTES_COMPILED_AHEAD = 2 << 20
# Where each kind of paused call has its code.
PAUSED: dict[type, str] = {GeneratorType: "gi_code", CoroutineType: "cr_code", AsyncGeneratorType: "ag_code"}


class NeedsFreshStart(Exception):
    """A swap could give another result than a new import of the changed file."""


class Functions:
    """The project's functions that exist once its tests have been collected."""

    def __init__(self, root: str) -> None:
        """It must be made before the project is imported."""
        self.root = root
        # By their file, their first line and their name.
        self.by_place: dict[tuple[str, int, str], list[FunctionType]] = {}
        self.imported_files: set[str] = set()
        # The code that came of those files, by its id. A decorator may give a function other code.
        self.imported_code: dict[int, CodeType] = {}
        compile_file = SourceFileLoader.source_to_code

        def source_to_code(loader: Any, source: Any, path: Any, *arguments: Any, **keywords: Any) -> CodeType:
            code = compile_file(loader, source, path, *arguments, **keywords)
            if code.co_filename.startswith(root):
                self.note_import(code)
            return code

        SourceFileLoader.source_to_code = source_to_code  # type: ignore[assignment, method-assign]

    def note_import(self, module: CodeType) -> None:
        self.imported_files.add(os.path.realpath(module.co_filename))
        for code in with_inner_code(module):
            self.imported_code[id(code)] = code

    def find_all(self) -> None:
        real_path = functools.lru_cache(None)(os.path.realpath)
        for value in gc.get_objects():
            if type(value) is FunctionType:
                code = value.__code__
                if code.co_filename.startswith(self.root):
                    place = (real_path(code.co_filename), code.co_firstlineno, code.co_name)
                    self.by_place.setdefault(place, []).append(value)
            elif type(value) in PAUSED:
                # It has yet to run, and keeps its code whatever becomes of its function.
                self.imported_code.pop(id(getattr(value, PAUSED[type(value)])), None)

    def swap(self, path: str, function: dict[str, Any], is_guarded: bool) -> None:
        file = os.path.join(self.root, path)
        linecache.cache.pop(file, None)
        live = self.by_place.get((file, function["line"], function["name"]), [])
        if not live and file in self.imported_files:
            raise NeedsFreshStart
        if not live:
            # The tests import the file later, and it has the change. It only has to compile.
            compile_function(function, file, 0, False)

        swaps = []
        # A module may have been imported under two names.
        for old in {id(value.__code__): value.__code__ for value in live}.values():
            new = compile_function(function, file, old.co_flags & __future__.annotations.compiler_flag, is_guarded)
            swaps += self.pair_up(file, with_inner_code(old), with_inner_code(new))
        for value, new in swaps:
            replace_code(value, new)

    def pair_up(self, file: str, old_parts: list[CodeType], new_parts: list[CodeType]) -> list[Swap]:
        """A decorator has made its inner functions at import, and they get their new code too."""
        has_same_parts = [old.co_name for old in old_parts] == [new.co_name for new in new_parts]
        swaps = []
        for place, old in enumerate(old_parts):
            if id(old) not in self.imported_code:
                raise NeedsFreshStart
            for value in self.by_place.get((file, old.co_firstlineno, old.co_name), []):
                if value.__code__ is old and (has_same_parts or place == 0):
                    swaps.append((value, new_parts[place]))
                elif value.__code__ is old or id(value.__code__) not in self.imported_code:
                    raise NeedsFreshStart
        return swaps


def replace_code(function: FunctionType, new: CodeType) -> None:
    old = function.__code__
    # A decorator may have asked whether it is a generator.
    if (new.co_flags, new.co_freevars) != (old.co_flags, old.co_freevars):
        raise NeedsFreshStart
    function.__code__ = new


def with_inner_code(outer: CodeType) -> list[CodeType]:
    # The list grows while it is walked.
    found = [outer]
    for code in found:
        found += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return found


def compile_function(function: dict[str, Any], file: str, flags: int, is_guarded: bool) -> CodeType:
    """Compiles one function alone, which is many times faster than its whole file."""
    text = function["text"]
    owner = function["class_name"]
    is_indented = text[:1].isspace()
    # The class's name decides what `self.__name` means.
    header = f"class {owner}:\n" if owner else "if 1:\n" if is_indented else ""
    source = "\n" * (function["line"] - 1 - header.count("\n")) + header + text + "\n"
    try:
        with warnings.catch_warnings():
            # The project decides whether a warning is an error, when it imports the file.
            warnings.simplefilter("error")
            tree: Any = compile(source, file, "exec", flags | ast.PyCF_ONLY_AST, dont_inherit=True)
            if is_guarded:
                guard_functions(tree, range(function["line"], sys.maxsize))
            code: CodeType = compile(tree, file, "exec", flags, dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, Warning):
        raise NeedsFreshStart from None

    statements = tree.body[0].body if header else tree.body
    if len(tree.body) != 1 or len(statements) != 1:
        raise NeedsFreshStart
    if owner:
        code = inner_code(code, owner)
    return inner_code(code, statements[0].name)


def inner_code(code: CodeType, name: str) -> CodeType:
    for constant in code.co_consts:
        if isinstance(constant, CodeType) and constant.co_name == name:
            return constant
        # From 3.12 on, `def f[T]` lies in a scope of its own.
        if isinstance(constant, CodeType) and constant.co_name == f"<generic parameters of {name}>":
            return inner_code(constant, name)
    raise NeedsFreshStart


def remember_compiled_files(root: str) -> None:
    """Compiles the project's files once for all children, which may not write `.pyc` files."""
    compiled: dict[tuple[str, bytes], CodeType] = {}
    size = 0
    for folder, _, names in os.walk(root):
        for path in [os.path.join(folder, name) for name in names if name.endswith(".py")]:
            try:
                size += os.path.getsize(path)
                if size <= MAX_BYTES_COMPILED_AHEAD:
                    with open(path, "rb") as file, warnings.catch_warnings():
                        warnings.simplefilter("error")
                        source = file.read()
                        compiled[path, source] = compile(source, path, "exec", dont_inherit=True)
            except (OSError, SyntaxError, ValueError, RecursionError, Warning):
                pass  # An import of this file is to meet the same.

    compile_anew = SourceFileLoader.source_to_code

    def source_to_code(loader: Any, source: Any, path: Any, *arguments: Any, **keywords: Any) -> CodeType:
        known = compiled.get((path, source)) if type(source) is bytes else None
        return known or compile_anew(loader, source, path, *arguments, **keywords)

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[assignment, method-assign]
