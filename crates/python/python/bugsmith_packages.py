"""Says which package each module is from, and imports none of them. `packages.rs` runs it.

The arguments are the module path, `--`, and the folders of editable installs. Standard input has the
modules' names.
"""

import sys

# This script must import nothing from a user's checkout.
sys.path[:] = sys.argv[1 : sys.argv.index("--")]
ALL_FOLDERS = [folder for folder in sys.argv[1:] if folder != "--"]

import os  # noqa: E402
from importlib.machinery import BuiltinImporter, PathFinder  # noqa: E402


def is_standard(module: str) -> bool:
    if module == "__main__" or BuiltinImporter.find_spec(module):
        return True
    # Packages may be installed below the standard library, but never in these two folders.
    library = os.path.dirname(os.__file__)
    folders = [path for path in sys.path if path == library or path.endswith("lib-dynload")]
    return PathFinder.find_spec(module, folders) is not None


def packages_of(modules: "list[str]") -> "dict[str, dict[str, str | None] | None]":
    from importlib import metadata

    # An editable install lists none of its modules, and is known by its name.
    by_file: dict[str, metadata.Distribution] = {}
    by_name: dict[str, metadata.Distribution] = {}
    for package in metadata.distributions(path=ALL_FOLDERS):
        listing = (package.read_text("RECORD") or "") + (package.read_text("top_level.txt") or "")
        for name in {line.partition("/")[0].partition(".")[0] for line in listing.splitlines()}:
            by_file.setdefault(name, package)
            by_name.setdefault(name.partition("-")[0].lower(), package)

    found: dict[str, dict[str, str | None] | None] = {}
    for module in modules:
        owner = by_file.get(module) or by_name.get(module.lower())
        if not PathFinder.find_spec(module, ALL_FOLDERS):
            found[module] = None
        elif owner:
            found[module] = {"name": owner.metadata["Name"] or module, "version": owner.version}
        else:
            found[module] = {"name": module, "version": None}
    return found


def main() -> None:
    modules = [name for name in sys.stdin.buffer.read().decode().split() if not is_standard(name)]
    if not modules:
        # Most builds end here, and importing `json` would double the time.
        print("{}")
        return

    import json

    print(json.dumps(packages_of(modules)))


main()
