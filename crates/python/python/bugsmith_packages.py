"""Says which package each module is from, and imports none of them. `packages.rs` runs it.

The arguments are the module path, and standard input has the modules' names.
"""

import sys

sys.path[:] = sys.argv[1:]

import os  # noqa: E402
from importlib.machinery import BuiltinImporter, PathFinder  # noqa: E402


def is_standard(module: str) -> bool:
    if module == "__main__" or BuiltinImporter.find_spec(module):
        return True
    # Packages may be installed below the standard library, but never in these two folders.
    library = os.path.dirname(os.__file__)
    folders = [path for path in sys.path if path == library or path.endswith("lib-dynload")]
    return PathFinder.find_spec(module, folders) is not None


def package_of(module: str) -> "dict[str, str | None] | None":
    if not PathFinder.find_spec(module):
        return None

    from importlib import metadata

    for package in metadata.distributions():
        files = package.read_text("RECORD") or package.read_text("top_level.txt") or ""
        for line in files.splitlines():
            if line.split("/")[0].split(".")[0] == module:
                return {"name": package.metadata["Name"] or module, "version": package.version}
    return {"name": module, "version": None}


def main() -> None:
    modules = [name for name in sys.stdin.buffer.read().decode().split() if not is_standard(name)]
    if not modules:
        # Most builds end here, and importing `json` would double the time.
        print("{}")
        return

    import json

    print(json.dumps({module: package_of(module) for module in modules}))


main()
