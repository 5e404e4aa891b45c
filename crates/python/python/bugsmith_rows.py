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
    from bugsmith_examination import Examination
    from bugsmith_parts import Answer, Case



def load_answers(link: Examination, cases: list[Case]) -> Answer:
    link.load()
    calls = link.exam.run.calls
    # They are sent only with the first row.
    unsent_inputs: list[bytes] | None = [case[0] for case in cases]

    def answer(index: int) -> tuple[object, ...]:
        nonlocal unsent_inputs
        calls.count = index + 1
        calls.returned = ()
        if not link.is_in_a_row:
            link.send(link.pack("call_in_a_row", WHOLE_PROGRAM, (), [index, unsent_inputs]))
            link.is_in_a_row = True
            unsent_inputs = None

        _, _, digest, is_large = cases[index]
        message = link.receive()
        if digest_of_small(message) == digest:
            return ()
        operation, number, names, values = link.unpack(message)
        if operation == ANSWERED_AHEAD:
            (result,) = values
            return (result,)

        link.is_in_a_row = False
        is_digest, result = link.serve((operation, number, names, values))
        if not is_digest:
            return (result,)
        # A digest is a second guess, which must not be had where there are few values to guess.
        if is_large and type(result) is int and result == digest:
            return ()
        return (link.ask(WHOLE_PROGRAM, "get_large_result"),)

    return answer
