"""The fork server of the samples that must share a process with their tests."""

from __future__ import annotations

import marshal
import sys

from bugsmith_exam import Exam
from bugsmith_run import hide_frames
from bugsmith_server import Server
from bugsmith_sharing import Sharing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bugsmith_request import Request

# These stand between the tests and the program, which is to recurse as deep as in a build.
GUARD_FRAMES = 3


class SharingServer(Server):
    def rehearse(self) -> None:
        """Such tests take far longer than what a rehearsal would save."""

    def run(self, request: Request, parts: list[bytes]) -> bool:
        code = marshal.loads(parts[0])
        run = self.new_run(request)
        exam = Exam(request, run, *parts[1:])
        hide_frames(GUARD_FRAMES)
        request.start()
        sharing = Sharing(exam, code)
        run.report(*exam.take(sharing.load, sharing.load_answers))
        return False


def main() -> None:
    SharingServer(sys.argv[1:]).serve()
