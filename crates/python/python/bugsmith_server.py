"""The fork server, which makes a fresh child for each run, unless the last one has stayed.

`server.rs` is its other half, and `request.rs` describes a request. The server never reads one, so
every child starts from the same memory, whatever ran before it.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _thread
import gc
import os
import site
import sys

import bugsmith_confinement as confinement
import bugsmith_errands as errands
import bugsmith_semaphores as semaphores
from bugsmith_confinement import Confinement
from bugsmith_looks import Looks
from bugsmith_request import EXIT, Request, await_child
from bugsmith_run import HIDDEN_FRAMES, Run, hide_frames
from bugsmith_stay import Stay

# `last_words.rs` has it too.
NO_MEMORY_STATUS = 196
ALIGNMENT = 16
MAX_SMALL_BYTES = 512
POOL_BYTES = 1 << 14
ROW_BYTES = 3000
MAX_FILL_BYTES = 300_000
REHEARSALS = 12
KEPT_OBJECTS: list[object] = []


class Server:
    """A subclass says what its children do."""

    def __init__(self, arguments: list[str]) -> None:
        self.socket, self.control, self.report, self.errands = map(int, arguments[:4])
        refusals, witness, placeholder, modules, *path = arguments[4:]
        self.proving_modules = os.pread(self.control, os.fstat(self.control).st_size, 0)
        set_up_interpreter(path)
        hide_frames(HIDDEN_FRAMES)
        errands.install(self.errands)
        semaphores.install()
        self.confinement = Confinement(bytes.fromhex(refusals), bytes.fromhex(witness), int(placeholder))
        preload(modules.split())
        self.rehearse()
        # Collections would touch, and so copy, every page that the child shares with the server.
        gc.collect()
        gc.freeze()

    def rehearse(self) -> None:
        """Does a child's work on a made-up request, with no limits and no filter.

        CPython rewrites code and fills caches on first use. If that happens here, no child has to copy
        the pages that it touches.
        """
        harmless = self.confinement.harmless_copy()
        for _ in range(REHEARSALS):
            os.pwrite(self.control, self.make_up_request(), 0)
            self.work(os.dup(self.socket), os.dup(self.control), harmless)

    def make_up_request(self) -> bytes:
        raise NotImplementedError

    def run(self, request: Request, parts: list[bytes]) -> bool:
        """Does a child's task. Returns whether the interpreter is then to exit in its own way."""
        raise NotImplementedError

    def may_stay(self, request: Request, parts: list[bytes]) -> bool:
        """Whether a child can do this task and then another."""
        return False

    def work(self, socket: int, control: int, jail: Confinement) -> bool:
        request = Request(control)
        jail.enter(request.witnessed_signal)
        if request.heap_seed:
            shuffle_heap(request.heap_seed)
        stay = None
        while True:
            parts = request.read_parts()
            request.stays = self.may_stay(request, parts)
            if stay:
                stay.take_over(request)
            elif request.stays:
                stay = Stay(request, socket)
            else:
                os.close(socket)

            if request.source_size and not request.looks_by_steps:
                Looks(request, self.proving_modules).await_signals()
            try:
                exits_by_itself = self.run(request, parts)
            except MemoryError:
                # The program has left too little for a report. These two calls need none.
                os.pwrite(2, request.nonce, 0)
                os._exit(NO_MEMORY_STATUS)
            if not stay or not stay.await_request():
                return exits_by_itself
            request = Request(control)

    def serve(self) -> None:
        # What `os.fork` does besides is for a process that has threads, and would touch many pages.
        fork = confinement.LIBRARY.fork if confinement.HAS_CTYPES else os.fork
        fill_holes()
        # The first answer only says that the server is ready.
        os.write(self.socket, EXIT.pack(0, 0))
        has_answered = True
        while not has_answered or os.read(self.socket, 1):
            pid = fork()
            if pid < 0:
                raise OSError("cannot fork")
            if pid:
                has_answered = await_child(pid, self.socket, self.control)
                continue
            try:
                if self.work(self.socket, self.control, self.confinement):
                    return
                os._exit(0)
            except BaseException:
                sys.excepthook(*sys.exc_info())
                sys.stderr.flush()
                os._exit(1)

    def new_run(self, request: Request) -> Run:
        divide_steps = Looks(request, self.proving_modules).between_steps if request.looks_by_steps else None
        run = Run(self.report, request.nonce, request.steps, divide_steps)
        run.call_to_name = request.call_to_name
        return run


def set_up_interpreter(path: list[str]) -> None:
    """Makes it as programs will find it."""
    sys.path[:] = path
    sys.argv[:] = ["program.py"]
    os.environ.pop("LD_LIBRARY_PATH", None)
    site.setquit()
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    # Threads would otherwise each take the main thread's large stack out of the memory limit.
    _thread.stack_size(16 << 20)
    # Python ignores this signal, but a program that writes too much must die of it.
    _signal.signal(_signal.SIGXFSZ, _signal.SIG_DFL)
    # A signal from outside must show as such, and not as an exception that the program may catch.
    # And what `nohup` or a shell has chosen to ignore must not change a verdict.
    for name in ("SIGINT", "SIGHUP", "SIGQUIT", "SIGTERM"):
        _signal.signal(getattr(_signal, name), _signal.SIG_DFL)


def rehearsed_imports() -> str:
    """How many programs start. `typing` remembers what it has made of these."""
    if "typing" not in sys.modules:
        return ""
    return (
        "import math\nfrom typing import List, Optional, Tuple\n"
        "List[int], List[float], List[str], List[List[int]], Tuple[int, int], Optional[int], Optional[str]\n"
    )


def fill_holes() -> None:
    """Takes the free places among the server's objects. A child would copy a page for each that it used."""
    for size in range(ALIGNMENT, MAX_SMALL_BYTES + 1, ALIGNMENT):
        for _ in range(MAX_FILL_BYTES // ROW_BYTES):
            row = [object_of_size(size) for _ in range(ROW_BYTES // size)]
            KEPT_OBJECTS.extend(row)
            # Only memory that was never used is handed out in order.
            if id(row[-1]) - id(row[0]) == size * (len(row) - 1):
                break
        # A new pool has its header on the same page as its first objects.
        room = POOL_BYTES - id(row[-1]) % POOL_BYTES - size
        KEPT_OBJECTS.extend([object_of_size(size) for _ in range(room // size)])


def object_of_size(size: int) -> object:
    if size == ALIGNMENT:
        return object()
    return complex(size) if size == 2 * ALIGNMENT else bytes(size - sys.getsizeof(b""))


def shuffle_heap(seed: int) -> None:
    """Makes the objects that come next get their addresses in another order."""
    import random

    # A new object takes the place that was freed last among those of its size.
    objects: list[object] = [bytes(size) for size in range(1, 200, 8) for _ in range(256)]
    objects += [object() for _ in range(256)] + [[] for _ in range(256)]
    random.Random(seed).shuffle(objects)
    # Half of them stay, since a block of memory that is all free is handed out in order again.
    KEPT_OBJECTS.extend(objects[::2])


def preload(modules: list[str]) -> None:
    # `random` would seed itself anew in each child; without its hook, each inherits the fixed seed.
    register = os.register_at_fork
    vars(os)["register_at_fork"] = lambda **hooks: None
    for name in modules:
        try:
            __import__(name)
        except Exception:
            continue  # A program that needs it will fail with the same error.
        if name.endswith("random"):
            sys.modules[name].seed(0)
        if name == "tempfile":
            # The names of temporary files show in the messages of failing tests.
            vars(sys.modules[name])["_Random"] = lambda: sys.modules["random"].Random(0)
    vars(os)["register_at_fork"] = register
