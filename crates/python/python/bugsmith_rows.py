"""Has an isolated sample answer many inputs in a *row*, where they are known ahead.

To switch between the two processes for each call would take longer than most calls. So the sample gets
all the inputs, writes each small and plain result at once, and goes on. Any other result, an exception
or the last input ends the row, and the sample then rings a bell. The examiner also looks after a
moment, so a wrong result ends the run even if a later call would not end.
"""

from __future__ import annotations

from bugsmith_digest import ANSWERED_AHEAD, digest_of_small
from bugsmith_link import WHOLE_PROGRAM

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bugsmith_link import Link


class Rows:
    def __init__(self, link: Link) -> None:
        self.link = link
        self.is_under_way = False

    def start(self, index: int, inputs: object = None) -> None:
        """The `inputs` are sent only with the first row, as `call_in_a_row` takes them."""
        self.link.send(self.link.pack("call_in_a_row", WHOLE_PROGRAM, (), [index, inputs]))
        self.is_under_way = True

    def answer(self, index: int, digest: int | None = None, is_large: bool = False) -> tuple[object, ...]:
        """The result for the next input, in a tuple that is empty if it has this `digest`."""
        link = self.link
        if not self.is_under_way:
            self.start(index)
        received = link.receive()
        if digest is not None and digest_of_small(received) == digest:
            return ()
        message = link.unpack(received)
        if message[0] == ANSWERED_AHEAD:
            (result,) = message[3]
            return (result,)

        self.is_under_way = False
        is_digest, result = link.serve(message)
        if not is_digest:
            return (result,)
        # A digest is a second guess, which must not be had where there are few values to guess.
        if is_large and type(result) is int and result == digest:
            return ()
        return (link.ask(WHOLE_PROGRAM, "get_large_result"),)
