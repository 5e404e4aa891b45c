"""The fork server of a project's tests. `pytest/servers.rs` is its other half.

It speaks the protocol of `bugsmith_server.py`, and is of one of two kinds:

- A *fresh* server has only imported pytest. Each child imports the project and collects its tests.
- A *collected* server has done that once. Each child swaps one function's code, and runs the tests.

In both, the file on the disk has the change too, for the tests that start a process or import late.
"""

from __future__ import annotations

import gc
import json
import os
import resource
import signal
import struct
import sys
import threading
import warnings
from importlib import import_module

import bugsmith_observers as observers
from bugsmith_confinement import Confinement
from bugsmith_observers import ROOT
from bugsmith_pytest_session import Report, Session
from bugsmith_swap import Functions, NeedsFreshStart, remember_compiled_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

# These three are as in `bugsmith_server.py`.
REQUEST_AT = 16
REQUEST = struct.Struct("<16s14Q")
EXIT = struct.Struct("<2Q")


class Server:
    def __init__(self, arguments: list[str]) -> None:
        self.socket, self.control, self.report = map(int, arguments[:3])
        refusals, witness, placeholder, refusals_with_processes = arguments[3:7]
        self.single = Confinement(bytes.fromhex(refusals), bytes.fromhex(witness), int(placeholder))
        self.forking = Confinement(bytes.fromhex(refusals_with_processes), bytes.fromhex(witness), int(placeholder))
        for descriptor in (self.socket, self.control, self.report):
            os.set_inheritable(descriptor, False)

    def serve(self, before_second_run: Callable[[], None] = lambda: None) -> tuple[dict[str, Any], Report]:
        """Forks a child for each request. It returns only in a child, with that child's order."""
        # Collections would touch, and so copy, every page that the child shares with the server.
        gc.freeze()
        os.write(self.socket, EXIT.pack(0, 0))
        runs = 0
        while os.read(self.socket, 1):
            runs += 1
            if runs == 2:
                before_second_run()
            pid = os.fork()
            if not pid:
                return self.enter_child()
            os.pwrite(self.control, pid.to_bytes(8, "little"), 0)

            # Until the child is reaped, no other process can get the id of its group.
            os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
            try:
                os.killpg(pid, signal.SIGKILL)
            except OSError:
                pass  # It died before it had a group, and so has started nothing.
            _, status, usage = os.wait4(pid, 0)
            os.write(self.socket, EXIT.pack(status, int((usage.ru_utime + usage.ru_stime) * 1e9)))
        os._exit(0)

    def enter_child(self) -> tuple[dict[str, Any], Report]:
        os.close(self.socket)
        os.setpgid(0, 0)
        request = REQUEST.unpack(os.pread(self.control, REQUEST.size, REQUEST_AT))
        nonce, memory, output, cpu = request[:4]
        witnessed_signal, order_size = request[10], request[12]
        order = json.loads(os.pread(self.control, order_size, REQUEST_AT + REQUEST.size))

        confinement = self.forking if order["may_start_processes"] else self.single
        confinement.enter(witnessed_signal)
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (cpu, cpu))
        resource.setrlimit(resource.RLIMIT_FSIZE, (output, output))
        # This flag says that whatever happens from here on is the program's doing.
        os.pwrite(self.control, b"\1", 8)
        os.close(self.control)
        return order, Report(self.report, nonce)


def serve_fresh(server: Server, arguments: list[str]) -> NoReturn:
    import_pytest_ahead()
    # Many servers have only one run, for which compiling every file would be a waste.
    order, report = server.serve(lambda: remember_compiled_files(ROOT))

    if order["patch"]:
        check_syntax(order["patch"]["path"], report)
    if order["observe"] == "origins":
        # An installed copy then wins over a folder such as `src`, as it does for plain pytest.
        sys.path.sort(key=lambda entry: entry.startswith(ROOT + os.sep))
    observer = observers.start(order, report)

    session = Session(lambda: session.run_tests(order, report, observer))
    message = session.start_pytest(arguments)
    if observer.has_left_open():
        report.end("pass")
    report.end("early_exit" if session.has_collected else "error", message)


def serve_collected(server: Server, arguments: list[str]) -> NoReturn:
    functions = Functions(ROOT)
    child_report: Report | None = None

    def serve() -> NoReturn:
        nonlocal child_report
        functions.find_all()
        session.warm_up()
        # A thread does not survive a fork, and temporary files do not survive the first run.
        can_fork = threading.active_count() == 1 and not os.listdir(os.environ["TMPDIR"])
        order, child_report = server.serve()
        try:
            if not can_fork:
                raise NeedsFreshStart
            if order["patch"]:
                functions.swap(order["patch"]["path"], order["patch"]["function"])
        except NeedsFreshStart:
            if order["patch"]:
                check_syntax(order["patch"]["path"], child_report)
            child_report.end("needs_fresh_start")
        session.run_tests(order, child_report, observers.start(order, child_report))

    session = Session(serve)
    message = session.start_pytest(arguments)
    if child_report:
        child_report.end("early_exit", message)
    # A fresh server will meet the same trouble, and say what it is.
    _, report = server.serve()
    report.end("needs_fresh_start")


def import_pytest_ahead() -> None:
    """Saves each child the import, unless pytest itself uses the project's code."""
    before = set(sys.modules)
    try:
        import_module("pytest")
    except Exception:
        pass  # The child will meet the error again, and report it.

    new = set(sys.modules) - before
    files = [getattr(sys.modules[name], "__file__", None) or "" for name in new]
    if any(file.startswith(ROOT + os.sep) for file in files):
        for name in new:
            del sys.modules[name]


def check_syntax(path: str, report: Report) -> None:
    with open(os.path.join(ROOT, path), "rb") as file:
        source = file.read()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(source, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError) as error:
        report.end("syntax_error", f"{type(error).__name__}: {error}")


def main() -> None:
    server = Server(sys.argv[1:8])
    kind, *arguments = sys.argv[8:]
    sys.argv[:] = ["pytest"]
    # Python ignores SIGXFSZ, and would turn a signal from outside into an exception.
    for name in ("SIGXFSZ", "SIGINT", "SIGHUP", "SIGQUIT", "SIGTERM"):
        signal.signal(getattr(signal, name), signal.SIG_DFL)

    if kind == "collected":
        serve_collected(server, arguments)
    serve_fresh(server, arguments)
