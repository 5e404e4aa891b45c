"""Lets a program change modes and times, and move files, in its scratch folder.

Each of these functions of `os` is tried as it is. If the sandbox refuses it, it becomes an errand
for `errands.rs` in `jail`.
"""

from __future__ import annotations

import _thread
import errno
import os

# Tests often mock these, and the errands need the real ones.
from os import O_PATH, close, fsdecode, fsencode, read, readlink, write
from os import open as open_descriptor
from time import time_ns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Errand = tuple[object, ...]

NANOSECONDS = 10**9


class WithErrand:
    """It is no function, since a class that keeps `os.rename` must not make a method of it."""

    socket = -1
    lock = _thread.RLock()

    def __init__(self, call: Callable[..., None], refusal: int, describe: Callable[..., Errand]) -> None:
        self.call = call
        self.refusal = refusal
        self.describe = describe
        self.__name__ = call.__name__

    def __call__(self, *arguments: Any, **keywords: Any) -> None:
        try:
            return self.call(*arguments, **keywords)
        except OSError as error:
            if error.errno != self.refusal:
                raise
            names = (error.filename, None, error.filename2)

        fields = self.describe(*arguments, **keywords)
        with self.lock:
            write(self.socket, fsencode("\0".join(map(str, fields))))
            number = int.from_bytes(read(self.socket, 4), "little")
        if number:
            raise OSError(number, os.strerror(number), *names)


def use_socket(socket: int) -> None:
    WithErrand.socket = socket


def install(socket: int) -> None:
    use_socket(socket)
    for name, refusal, describe in (
        ("chmod", errno.ENOSYS, mode_errand),
        ("fchmod", errno.ENOSYS, lambda fd, mode: mode_errand(fd, mode)),
        ("utime", errno.ENOSYS, times_errand),
        ("rename", errno.EXDEV, move_errand),
        ("replace", errno.EXDEV, move_errand),
        ("link", errno.EXDEV, link_errand),
    ):
        call = getattr(os, name)
        vars(os)[name] = replacement = WithErrand(call, refusal, describe)
        for abilities in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            if call in abilities:
                abilities.add(replacement)
    # `shutil` copies a file's extended attributes with its mode. No program can have set any.
    vars(os)["listxattr"] = lambda path=None, *, follow_symlinks=True: []


def mode_errand(path: Any, mode: int, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> Errand:
    return "mode", locate(path, dir_fd, follow_symlinks), int(mode)


def times_errand(
    path: Any, times: Any = None, *, ns: Any = None, dir_fd: int | None = None, follow_symlinks: bool = True
) -> Errand:
    if times:
        ns = [int(seconds // 1) * NANOSECONDS + int(seconds % 1 * NANOSECONDS) for seconds in times]
    accessed, modified = ns or [time_ns()] * 2
    return "times", locate(path, dir_fd, follow_symlinks), accessed, modified


def move_errand(src: Any, dst: Any, *, src_dir_fd: int | None = None, dst_dir_fd: int | None = None) -> Errand:
    return "move", locate(src, src_dir_fd, False), locate(dst, dst_dir_fd, False)


def link_errand(src: Any, dst: Any, *, follow_symlinks: bool = False, **folders: int | None) -> Errand:
    source = locate(src, folders.get("src_dir_fd"), follow_symlinks)
    return "link", source, locate(dst, folders.get("dst_dir_fd"), False)


def locate(path: Any, dir_fd: int | None, follows_last_link: bool) -> str:
    """The absolute path, without links on the way, of what a function of `os` was given."""
    if isinstance(path, int):
        return readlink(f"/proc/self/fd/{path}")
    text = fsdecode(path)
    folder, slash, name = text.rstrip("/").rpartition("/")
    if not follows_last_link and name not in ("", ".", ".."):
        return f"{locate(folder + slash or '.', dir_fd, True)}/{name}"
    descriptor = open_descriptor(text, O_PATH, dir_fd=dir_fd)
    try:
        return locate(descriptor, None, True)
    finally:
        close(descriptor)
