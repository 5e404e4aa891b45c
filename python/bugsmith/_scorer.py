"""Scores samples through a process that stays warm from call to call."""

from __future__ import annotations

import json
import os
import sys
import threading
import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from bugsmith._command import as_flags, find_binary, pass_on_warnings
from bugsmith._errors import Error, SampleError
from bugsmith._result import Result, parse_result
from bugsmith._stream import Stream

# The fields that decide a verdict. A sample's others are not sent, so they need not be JSON.
SENT_FIELDS = ("instance_id", "task_id", "mode", "completion", "reply", "solution", "prefix_hash", "prefix_kept")
# These say whether the model answered. Other tools keep anything under such names, so only text is sent.
SENT_IF_TEXT = ("finish_reason", "error")
# This is no sample, and so is answered as soon as the data set has been read.
GREETING = b"{}\n"

_scorers: weakref.WeakSet[Scorer] = weakref.WeakSet()
# A fork waits for this. Otherwise its child could inherit pipes that no scorer knows of yet, and keep them open.
_starting = threading.RLock()


def _whole_command(command: str | os.PathLike[str]) -> str:
    """A bare name stays, since it is looked for on the path."""
    name = os.fspath(command)
    return os.path.abspath(name) if os.sep in name else name


class Scorer:
    """Runs samples against a data set's tests, confined, in a process of its own.

    `dataset` is a built folder, a file of instances, or a file of plain problems. The options are those of
    `bugsmith score`. Programs run on the calling interpreter, unless `python` names another.

    Threads may share a scorer, and their calls take turns. A forked child, or a process that unpickles a scorer,
    starts a process of its own at its first call.
    """

    def __init__(
        self,
        dataset: str | os.PathLike[str],
        *,
        mode: Literal["clean", "buggy"] | None = None,
        timeout: float | None = None,
        count_tests: bool = False,
        jobs: int | None = None,
        python: str | os.PathLike[str] | None = None,
        java_home: str | os.PathLike[str] | None = None,
        node: str | os.PathLike[str] | None = None,
        cxx: str | os.PathLike[str] | None = None,
        library: Iterable[str | os.PathLike[str]] = (),
        no_cache: bool = False,
        allow_weak_sandbox: bool = False,
    ) -> None:
        options = {
            # The process may be started again after the current folder has changed.
            "dataset": os.path.abspath(dataset),
            "python": _whole_command(python or sys.executable),
            "java_home": java_home and os.path.abspath(java_home),
            "node": node and _whole_command(node),
            "cxx": cxx and _whole_command(cxx),
            "library": [os.path.abspath(path) for path in library],
            "mode": mode,
            "timeout": timeout,
            "count_tests": count_tests,
            "jobs": jobs,
            "no_cache": no_cache,
            "allow_weak_sandbox": allow_weak_sandbox,
        }
        self.__setstate__(as_flags(options))
        # A wrong path or option is to show here, and not at the first sample.
        self._exchange([GREETING])

    def score(self, samples: Iterable[Mapping[str, Any]]) -> list[Result]:
        """Returns a result for each sample, in order. The samples run in parallel.

        A sample has an `instance_id` and a `mode`, or else a `task_id`. It also has a `completion`, a whole program
        as its `solution`, or a chat model's `reply`. A completion or a reply may be a list of chat messages.
        A repair needs no `mode`, and its completion or reply may be a function or a diff.

        Raises `SampleError` if one cannot be judged, and `MachineError` if the machine fails. The scorer can be used
        again after either, and after Ctrl-C.
        """
        if isinstance(samples, (Mapping, str)):
            raise TypeError("`score` takes a list of samples; put a single one in a list")
        lines = [encode(index, sample) for index, sample in enumerate(samples)]
        return parse_answers(self._exchange(lines))

    def close(self) -> None:
        """Ends the process. A call that another thread has under way raises `Error`."""
        self._is_closed = True
        stream = self._stream
        if not self._turn.acquire(blocking=False):
            if stream is not None:
                stream.kill()
            self._turn.acquire()
        try:
            self._end_stream()
        finally:
            self._turn.release()

    def __enter__(self) -> Scorer:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> list[str]:
        return self._flags

    def __setstate__(self, flags: list[str]) -> None:
        self._flags = flags
        # A signal's handler may call `close` in the middle of its own thread's turn.
        self._turn = threading.RLock()
        self._stream: Stream | None = None
        self._is_closed = False
        with _starting:
            _scorers.add(self)

    def _exchange(self, lines: Sequence[bytes]) -> list[bytes]:
        with self._turn:
            try:
                stream = self._running_stream()
                answers = stream.exchange(lines)
                stderr = stream.new_stderr()
            except BaseException as error:
                # Answers may still be on their way, and must not be taken for those of the next call.
                self._end_stream()
                if self._is_closed and isinstance(error, Exception):
                    raise Error("the scorer is closed") from None
                raise
        pass_on_warnings(stderr, stacklevel=3)
        return answers

    def _running_stream(self) -> Stream:
        if self._stream is None and not self._is_closed:
            with _starting:
                self._stream = Stream([find_binary(), "score", "-", "--stream", *self._flags])
        if self._stream is None or self._is_closed:
            raise Error("the scorer is closed")
        return self._stream

    def _end_stream(self) -> None:
        stream = self._stream
        self._stream = None
        if stream is not None:
            stream.close()

    def _forget_parents_stream(self) -> None:
        # The thread that held the lock does not exist in the child.
        self._turn = threading.RLock()
        if self._stream is not None:
            self._stream.disown()
            self._stream = None


def encode(index: int, sample: Mapping[str, Any]) -> bytes:
    if not isinstance(sample, Mapping):
        raise TypeError(f"samples[{index}] is a {type(sample).__name__}, where a dict is needed")
    fields = {name: sample[name] for name in SENT_FIELDS if name in sample}
    fields.update({name: sample[name] for name in SENT_IF_TEXT if isinstance(sample.get(name), str)})
    try:
        return json.dumps(fields).encode() + b"\n"
    except TypeError as error:
        raise TypeError(f"samples[{index}]: {error}") from None


def parse_answers(answers: Sequence[bytes]) -> list[Result]:
    results: list[Result | None] = []
    complaints = []
    for index, answer in enumerate(answers):
        row = json.loads(answer)
        if "passed" not in row:
            complaints.append(f"samples[{index}]: {row['error']}")
            results.append(None)
        else:
            results.append(parse_result(row))

    if complaints:
        others = f" (and {len(complaints) - 1} more)" if len(complaints) > 1 else ""
        error = SampleError(complaints[0] + others)
        error.results = results
        raise error
    return [result for result in results if result is not None]


def _after_fork_in_child() -> None:
    for scorer in _scorers:
        scorer._forget_parents_stream()
    _starting.release()


os.register_at_fork(before=_starting.acquire, after_in_parent=_starting.release, after_in_child=_after_fork_in_child)
