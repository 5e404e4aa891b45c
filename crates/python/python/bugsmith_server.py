"""The fork server, which makes one fresh child for each run.

`server.rs` is its other half, and `request.rs` describes a request. The server never reads one, so
every child starts from the same memory, whatever ran before it.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _thread
import gc
import marshal
import os
import resource
import site
import struct
import sys

import bugsmith_checks as checks
import bugsmith_parts as parts
from bugsmith_confinement import Confinement
from bugsmith_loops import LoopWatch

# Where the request starts in the control file, and the form of its nonce and numbers.
REQUEST_AT = 16
REQUEST = struct.Struct("<16s14Q")
# An answer: the child's wait status, and its CPU time in nanoseconds.
EXIT = struct.Struct("<2Q")

# The variants of `Task` in `request.rs`.
CONTEST = 0
CHECK = 1
RECORD = 2
REPLAY = 3
MARK = 4

KEPT_OBJECTS: list[object] = []


def child(socket: int, control: int, report: int, confinement: Confinement) -> None:
    os.close(socket)

    request = REQUEST.unpack(os.pread(control, REQUEST.size, REQUEST_AT))
    nonce, memory, output, cpu, steps = request[:5]
    task, index, by_call, call_to_name, watches_loops, witnessed_signal, heap_seed = request[5:12]
    program_size, entry_size, tests_size = request[12:]
    confinement.enter(witnessed_signal)
    if heap_seed:
        shuffle_heap(heap_seed)

    body = os.pread(control, program_size + entry_size + tests_size, REQUEST_AT + REQUEST.size)
    code = marshal.loads(body[:program_size])
    entry_point = body[program_size : program_size + entry_size].decode()
    run = checks.Run(report, nonce, steps)
    run.call_to_name = call_to_name
    if task != CONTEST:
        tests, run.statements = marshal.loads(body[-tests_size:])
    if watches_loops:
        LoopWatch(run).install()

    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (cpu, cpu))
    resource.setrlimit(resource.RLIMIT_FSIZE, (output, output))
    # This flag says that whatever happens from here on is the program's doing.
    os.pwrite(control, b"\1", 8)
    os.close(control)

    if task == CHECK:
        run.function(code, tests, entry_point, by_call)
    elif task == RECORD:
        parts.record(run, tests, index)
    elif task == REPLAY:
        parts.Replay(run, code, tests, entry_point).judge()
    elif task == MARK:
        parts.Replay(run, code, tests, entry_point).mark_each(index)
    else:
        run.stdio(code)
    run.end("pass")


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


def warm_up() -> None:
    # CPython rewrites code and fills caches on first use. If that happens here, no child has to
    # copy the pages that it touches.
    source = "def check(candidate):\n    assert candidate\n"
    code = marshal.dumps(compile(source, "<warm-up>", "exec"))
    for _ in range(10):
        checks.Run(-1, b"", 0).function(marshal.loads(code), marshal.loads(code), "check", False)


def main() -> None:
    socket, control, report = map(int, sys.argv[1:4])
    refusals, witness, placeholder, modules, *path = sys.argv[4:]

    # This is the interpreter as programs will find it.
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

    confinement = Confinement(bytes.fromhex(refusals), bytes.fromhex(witness), int(placeholder))
    preload(modules.split())
    warm_up()
    # Collections would touch, and so copy, every page that the child shares with the server.
    gc.collect()
    gc.freeze()

    # The first answer only says that the server is ready.
    os.write(socket, EXIT.pack(0, 0))
    while os.read(socket, 1):
        pid = os.fork()
        if not pid:
            try:
                child(socket, control, report, confinement)
            except BaseException:
                sys.excepthook(*sys.exc_info())
                sys.stderr.flush()
            finally:
                os._exit(1)
        os.pwrite(control, pid.to_bytes(8, "little"), 0)
        _, status, usage = os.wait4(pid, 0)
        os.write(socket, EXIT.pack(status, int((usage.ru_utime + usage.ru_stime) * 1e9)))
