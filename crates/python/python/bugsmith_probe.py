"""Describes the interpreter that runs it, as NUL-separated `name=value` entries."""

import sys

# The current folder must not shadow the standard library.
sys.path[:] = [entry for entry in sys.path if entry]

import os  # noqa: E402
import site  # noqa: E402


def main() -> None:
    say("implementation", sys.implementation.name)
    say("version", ".".join(map(str, sys.version_info[:3])))
    say("build", sys.version)
    say("executable", os.path.realpath(sys.executable))
    say("command", os.path.abspath(sys.executable))
    say("user_base", site.getuserbase())
    say_module_path()
    say_libraries()


def say_module_path() -> None:
    # A .pth file can put any folder of the user's on the path, which would make it readable to
    # programs. So `site` runs without its hooks.
    for hook in ("addpackage", "execsitecustomize", "execusercustomize"):
        setattr(site, hook, lambda *arguments: None)
    site.main()

    for entry in sys.path:
        say("path", entry)


def say_libraries() -> None:
    """Names what the interpreter reads besides its modules, and says whether it has ctypes."""
    say("library", os.path.join(sys.prefix, "pyvenv.cfg"))
    for prefix in (sys.prefix, sys.base_prefix, sys.base_exec_prefix):
        say("library", os.path.join(prefix, "lib"))
        # conda's Python has its own time zones.
        say("library", os.path.join(prefix, "share", "zoneinfo"))

    try:
        # This also loads the shared libraries that ctypes needs, so that they are found below.
        import _ctypes  # noqa: F401

        say("ctypes", "yes")
        for file in sorted(loaded_shared_libraries()):
            say("library", os.fsdecode(os.path.dirname(file)))
    except (ImportError, OSError):
        pass


def loaded_shared_libraries() -> "set[bytes]":
    files = set()
    with open("/proc/self/maps", "rb") as maps:
        for line in maps:
            if b".so" in line and b"/" in line:
                # The path is the last field, up to the line break.
                files.add(line[line.index(b"/") : -1])
    return files


def say(name: str, value: object) -> None:
    os.write(1, os.fsencode(f"\0{name}={value}\0"))


main()
