"""Shows whether a test leaves something behind, which could hide a bug from a later one."""

from __future__ import annotations

import builtins
import os
import sys

from bugsmith_pytest_causes import ROOT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Those that are imported once the tests have been collected, without the tests' own.
PROJECT_MODULES: list[str] = []


def shared_state() -> dict[str, object]:
    """What a test most often leaves for later ones: the names of the project's modules and their classes,
    those of `sys` and `builtins`, and the environment."""
    state: dict[str, object] = {}
    for name, text in os.environ.items():
        if name not in ("PYTHONPATH", "PYTEST_CURRENT_TEST"):
            state[f"os.environ.{name}"] = text
    for module in (sys, builtins):
        state.update({f"{module.__name__}.{name}": True for name in vars(module)})
    for name in PROJECT_MODULES:
        names = getattr(sys.modules.get(name), "__dict__", {})
        state.update(outline(name, names))
        for key, value in list(names.items()):
            if type(value) is type and vars(value).get("__module__") == name:
                state.update(outline(f"{name}.{key}", vars(value)))
    return state


def outline(owner: str, names: Any) -> dict[str, object]:
    """It differs once a name has another object, or a container another size."""
    return {
        f"{owner}.{name}": (id(value), len(value) if type(value) in (dict, list, set) else 0)
        for name, value in list(names.items())
        if not str(name).startswith("__")
    }


def changed_since(before: dict[str, object]) -> list[str]:
    now = shared_state()
    return sorted(name for name in {*before, *now} if before.get(name) != now.get(name))


def find_project_modules(test_files: set[str]) -> None:
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and file.startswith(ROOT + os.sep) and file not in test_files:
            PROJECT_MODULES.append(name)
