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
from types import CodeType, FunctionType, GeneratorType

from bugsmith_guarded_code import guard_functions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Beyond this, compiling ahead would delay a short job by seconds.
MAX_BYTES_COMPILED_AHEAD = 2 << 20


class NeedsFreshStart(Exception):
    """A swap could give another result than a new import of the changed file."""


class Functions:
    """The project's functions that exist once its tests have been collected."""

    def __init__(self, root: str) -> None:
        """It must be made before the project is imported."""
        self.root = root
        self.by_place: dict[tuple[str, int], list[FunctionType]] = {}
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
        pending = [module]
        for code in pending:
            self.imported_code[id(code)] = code
            pending += [constant for constant in code.co_consts if isinstance(constant, CodeType)]

    def find_all(self) -> None:
        real_path = functools.lru_cache(None)(os.path.realpath)
        for value in gc.get_objects():
            if type(value) is FunctionType:
                code = value.__code__
                # A lambda among a function's defaults starts on the same line.
                if code.co_filename.startswith(self.root) and not code.co_name.startswith("<"):
                    place = (real_path(code.co_filename), code.co_firstlineno)
                    self.by_place.setdefault(place, []).append(value)
            elif type(value) is GeneratorType:
                # It has yet to run, and keeps its code whatever becomes of its function.
                self.imported_code.pop(id(value.gi_code), None)

    def swap(self, path: str, function: dict[str, Any], is_guarded: bool) -> None:
        file = os.path.join(self.root, path)
        linecache.cache.pop(file, None)
        live = self.by_place.get((file, function["line"]), [])
        if not live and file in self.imported_files:
            raise NeedsFreshStart
        if not live:
            # The tests import the file later, and it has the change. It only has to compile.
            compile_function(function, file, 0, False)

        for value in live:
            old = value.__code__
            new = compile_function(function, file, old.co_flags & __future__.annotations.compiler_flag, is_guarded)
            # A decorator may have asked whether it is a generator.
            is_alike = (new.co_flags, new.co_freevars) == (old.co_flags, old.co_freevars)
            if not is_alike or id(old) not in self.imported_code:
                raise NeedsFreshStart
            value.__code__ = new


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
