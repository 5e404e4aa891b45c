"""Describes the interpreter that runs it, as NUL-separated `name=value` entries."""

import sys

# The current folder must not shadow the standard library.
sys.path[:] = [entry for entry in sys.path if entry]

import os  # noqa: E402
import site  # noqa: E402


def say(name: str, value: object) -> None:
    os.write(1, os.fsencode(f"\0{name}={value}\0"))


def main() -> None:
    say("implementation", sys.implementation.name)
    say("version", ".".join(map(str, sys.version_info[:3])))
    say("build", sys.version)
    say("executable", os.path.realpath(sys.executable))
    # A .pth file can put any folder of the user's on the path, which would make it readable to programs.
    for hook in ("addpackage", "execsitecustomize", "execusercustomize"):
        setattr(site, hook, lambda *arguments: None)
    site.main()
    for entry in sys.path:
        say("path", entry)
    say("library", os.path.join(sys.prefix, "pyvenv.cfg"))
    for prefix in (sys.prefix, sys.base_prefix, sys.base_exec_prefix):
        say("library", os.path.join(prefix, "lib"))
    try:
        import _ctypes  # noqa: F401

        say("ctypes", "yes")
        with open("/proc/self/maps", "rb") as maps:
            files = {line[line.index(b"/") : -1] for line in maps if b".so" in line and b"/" in line}
        for file in sorted(files):
            say("library", os.fsdecode(os.path.dirname(file)))
    except (ImportError, OSError):
        pass


main()
