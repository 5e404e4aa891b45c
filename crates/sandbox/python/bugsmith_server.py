"""The fork server, which makes one fresh child for each run.

`server.rs` is its other half, and describes the protocol. The server never reads a request, so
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

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Where the request starts in the control file, and the form of its nonce and numbers.
REQUEST_AT = 16
REQUEST = struct.Struct("<16s7Q")
# An answer: the child's wait status, and its CPU time in nanoseconds.
EXIT = struct.Struct("<2Q")

PR_SET_PDEATHSIG = 1
PR_SET_DUMPABLE = 4
PR_SET_SECCOMP = 22
SECCOMP_MODE_FILTER = 2


def prepare_confinement(program: bytes, placeholder: int) -> Callable[[], None]:
    """Returns what a child calls to tie itself to the server and take on a seccomp filter."""
    # `program` is that filter, or is empty where there is no seccomp. All that can be done here is,
    # since the child would do it on every run.
    try:
        import ctypes
    except ImportError:
        if program:
            raise
        return lambda: None
    prctl = ctypes.PyDLL(None).prctl

    def control(option: int, first: int, second: object = None) -> None:
        if prctl(option, first, second, None, None):
            raise OSError(f"prctl({option}) failed")

    # Otherwise a child could open the server's descriptors through /proc.
    control(PR_SET_DUMPABLE, 0)

    # `header` is the kernel's `struct sock_fprog`: the number of instructions, and their address.
    code = ctypes.create_string_buffer(program)
    fields = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    header = ctypes.create_string_buffer(fields)
    # These are the words of the filter into which a child writes its own process id.
    words = memoryview(code).cast("B")[: len(program)].cast("I") if program else memoryview(b"")
    pid_slots = [index for index, word in enumerate(words) if word == placeholder]
    server = os.getpid()

    def confine() -> None:
        control(PR_SET_PDEATHSIG, _signal.SIGKILL)
        # If the server has ended already, that signal will never come.
        if os.getppid() != server:
            os._exit(1)
        if program:
            for slot in pid_slots:
                words[slot] = os.getpid()
            control(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, header)

    return confine


def child(socket: int, control: int, report: int, confine: Callable[[], None]) -> None:
    os.close(socket)
    confine()

    request = REQUEST.unpack(os.pread(control, REQUEST.size, REQUEST_AT))
    nonce, memory, output, cpu, steps, program_size, entry_size, tests_size = request
    body = os.pread(control, program_size + entry_size + tests_size, REQUEST_AT + REQUEST.size)
    code = marshal.loads(body[:program_size])
    entry_point = body[program_size : program_size + entry_size].decode()
    tests = marshal.loads(body[-tests_size:]) if tests_size else None
    run = checks.Run(report, nonce, steps)

    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (cpu, cpu))
    resource.setrlimit(resource.RLIMIT_FSIZE, (output, output))
    # This flag says that whatever happens from here on is the program's doing.
    os.pwrite(control, b"\1", 8)
    os.close(control)

    if tests:
        run.function(code, tests, entry_point)
    else:
        run.stdio(code)
    run.end("pass")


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
    vars(os)["register_at_fork"] = register


def warm_up() -> None:
    # CPython rewrites code and fills caches on first use. If that happens here, no child has to
    # copy the pages that it touches.
    source = "def check(candidate):\n    assert candidate\n"
    code = marshal.dumps(compile(source, "<warm-up>", "exec"))
    for _ in range(10):
        checks.Run(-1, b"", 0).function(marshal.loads(code), (marshal.loads(code), None), "check")


def main() -> None:
    socket, control, report = map(int, sys.argv[1:4])
    program, placeholder, modules, *path = sys.argv[4:]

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

    confine = prepare_confinement(bytes.fromhex(program), int(placeholder))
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
                child(socket, control, report, confine)
            except BaseException:
                sys.excepthook(*sys.exc_info())
                sys.stderr.flush()
            finally:
                os._exit(1)
        os.pwrite(control, pid.to_bytes(8, "little"), 0)
        _, status, usage = os.wait4(pid, 0)
        os.write(socket, EXIT.pack(status, int((usage.ru_utime + usage.ru_stime) * 1e9)))
