"""The fork server of a project's tests. `pytest/servers.rs` is its other half.

It speaks the protocol of `bugsmith_server.py`, and is of one of three kinds:

- A *fresh* server has only imported pytest. Each child imports the project and collects its tests.
- A *hasty* one has also imported the packages that the tests load. A child collects only some files.
- A *collected* server has done all that once. Each child swaps one function's code, and runs the tests.

In each, the file on the disk has the change too, for the tests that start a process or import late.
"""

from __future__ import annotations

import gc
import json
import os
import signal
import sys
import threading
import warnings
from contextlib import suppress
from importlib import import_module
from importlib.machinery import SourceFileLoader

import bugsmith_errands as errands
import bugsmith_guarded_code as guarded_code
import bugsmith_observers as observers
import bugsmith_seeds as seeds
from bugsmith_confinement import Confinement
from bugsmith_hypothesis import HYPOTHESIS
from bugsmith_pytest_causes import ROOT
from bugsmith_pytest_collection import Collection
from bugsmith_pytest_report import Report
from bugsmith_pytest_session import Session
from bugsmith_request import EXIT, PID_AT, Request
from bugsmith_swap import Functions, NeedsFreshStart, remember_compiled_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from resource import struct_rusage
    from types import CodeType
    from typing import Any, NoReturn

    from bugsmith_guard import Guard


class Server:
    def __init__(self, arguments: list[str]) -> None:
        self.socket, self.control, self.report, errand_socket = map(int, arguments[:4])
        # The first process of a namespace has this id. What it signals is then its own.
        self.has_namespaces = os.getpid() == 1
        if not self.has_namespaces:
            errands.install(errand_socket)
        _, witness, placeholder, refusals, refusals_with_processes = arguments[4:9]
        self.single = Confinement(bytes.fromhex(refusals), bytes.fromhex(witness), int(placeholder))
        self.forking = Confinement(bytes.fromhex(refusals_with_processes), bytes.fromhex(witness), int(placeholder))
        for descriptor in (self.socket, self.control, self.report, errand_socket):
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
            os.pwrite(self.control, pid.to_bytes(8, "little"), PID_AT)
            status, usage = await_all(pid) if self.has_namespaces else await_group(pid)
            os.write(self.socket, EXIT.pack(status, int((usage.ru_utime + usage.ru_stime) * 1e9)))
        os._exit(0)

    def enter_child(self) -> tuple[dict[str, Any], Report]:
        os.close(self.socket)
        os.setpgid(0, 0)
        request = Request(self.control)
        order = json.loads(request.read_parts()[0])
        confinement = self.forking if order["may_start_processes"] else self.single
        confinement.enter(request.witnessed_signal)
        request.start()
        return order, Report(self.report, request.nonce)


def await_group(child: int) -> tuple[int, struct_rusage]:
    """Waits for the child, and kills what it has started, which cannot leave its group."""
    # Until the child is reaped, no other process can get the id of its group.
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
    with suppress(OSError):
        os.killpg(child, signal.SIGKILL)
    return os.wait4(child, 0)[1:]


def await_all(child: int) -> tuple[int, struct_rusage]:
    """Waits for the child, and ends every other process of the namespace. Orphans become the server's."""
    pid, status, usage = os.wait4(-1, 0)
    while pid != child:
        pid, status, usage = os.wait4(-1, 0)
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return status, usage


def start_guard(order: dict[str, Any], report: Report) -> Guard | None:
    lines = order["patch"] and order["patch"]["guarded_lines"]
    if not lines:
        return None
    return guarded_code.install(
        os.path.join(ROOT, order["patch"]["path"]), range(lines["start"], lines["end"]), report.end
    )


def serve_fresh(server: Server, arguments: list[str], packages: list[str], is_hasty: bool) -> NoReturn:
    import_ahead(["pytest", *packages] if is_hasty else ["pytest"])
    if is_hasty:
        HYPOTHESIS.warm_up()
    elif "hypothesis" in packages:
        store_tables_of_hypothesis()
    # Many servers have only one run, for which compiling every file would be a waste.
    order, report = server.serve(lambda: remember_compiled_files(ROOT))

    if order["patch"]:
        check_syntax(order["patch"]["path"], report)
    if order["observe"] == "origins":
        # An installed copy then wins over a folder such as `src`, as it does for plain pytest.
        sys.path.sort(key=lambda entry: entry.startswith(ROOT + os.sep))
    observer = observers.start(order, report)
    guard = start_guard(order, report)

    collection = Collection(order["tests"] if is_hasty else None)
    session = Session(collection, lambda: session.run_tests(order, report, observer, guard))
    message = session.start_pytest(arguments)
    if observer.has_left_open():
        report.end("pass")
    report.end("early_exit" if session.plugins else "error", message)


def serve_collected(server: Server, arguments: list[str]) -> NoReturn:
    functions = Functions(ROOT)
    child_report: Report | None = None

    def serve() -> NoReturn:
        nonlocal child_report
        functions.find_all()
        session.warm_up()
        # A thread does not survive a fork, and a process would remember one run in the next.
        can_fork = threading.active_count() == 1 and not observers.has_child()
        order, child_report = server.serve()
        guard = start_guard(order, child_report)
        try:
            if not can_fork:
                raise NeedsFreshStart
            if order["patch"]:
                functions.swap(order["patch"]["path"], order["patch"]["function"], bool(guard))
        except NeedsFreshStart:
            if order["patch"]:
                check_syntax(order["patch"]["path"], child_report)
            child_report.end("needs_fresh_start")
        session.run_tests(order, child_report, observers.start(order, child_report), guard)

    session = Session(Collection(), serve)
    message = session.start_pytest(arguments)
    if child_report:
        child_report.end("early_exit", message)
    # A fresh server will meet the same trouble, and say what it is.
    _, report = server.serve()
    report.end("needs_fresh_start")


class ImportsProject(BaseException):
    """A package that catches `ImportError` would go on as if the project were not there."""


def import_ahead(modules: list[str]) -> None:
    """Saves each child these imports, but for those that use the project's code."""
    compile_file = SourceFileLoader.source_to_code

    def source_to_code(loader: Any, source: Any, path: Any, *arguments: Any, **keywords: Any) -> CodeType:
        if str(path).startswith(ROOT + os.sep):
            raise ImportsProject
        return compile_file(loader, source, path, *arguments, **keywords)

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[assignment, method-assign]
    for module in modules:
        # A child that needs it will meet any error again, and report it.
        with suppress(BaseException):
            import_module(module)
    SourceFileLoader.source_to_code = compile_file  # type: ignore[method-assign]


def store_tables_of_hypothesis() -> None:
    """It is left to a child, since a fresh server imports nothing that a project could set up otherwise."""
    if not os.fork():
        import_ahead(["hypothesis"])
        HYPOTHESIS.warm_up()
        os._exit(0)
    os.wait()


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
    server = Server(sys.argv[1:10])
    kind, packages, *arguments = sys.argv[10:]
    sys.argv[:] = ["pytest"]
    seeds.install()
    # Python ignores SIGXFSZ, and would turn a signal from outside into an exception.
    for name in ("SIGXFSZ", "SIGINT", "SIGHUP", "SIGQUIT", "SIGTERM"):
        signal.signal(getattr(signal, name), signal.SIG_DFL)

    if kind == "collected":
        serve_collected(server, arguments)
    serve_fresh(server, arguments, packages.split(), kind == "hasty")
