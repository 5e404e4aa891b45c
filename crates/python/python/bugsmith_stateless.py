"""Tells whether a build's program can share its process with later runs, since it leaves nothing behind.

This goes by what the code names. It is for faulty programs, and is never asked of a model's sample.
"""

from __future__ import annotations

import builtins
from opcode import opmap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

# No use of these changes what a later run sees. Whoever allows `sys` must look after its names.
STATELESS_MODULES = frozenset(
    "array bisect cmath collections copy fractions functools heapq itertools math numpy operator queue re scipy "
    "statistics string sys typing".split()
)
STATEFUL_NAMES = frozenset(
    "delattr exec getattr globals modules os random reconfigure set_int_max_str_digits set_printoptions setattr "
    "seterr setprofile settrace vars".split()
)
# Any other name that starts with an underscore may lead into the interpreter or a library.
PLAIN_UNDERSCORED_NAMES = frozenset(
    "_ __ __annotations__ __compress__ __doc__ __firstlineno__ __init__ __module__ __name__ __qualname__ "
    "__reached__ __static_attributes__ __steps__".split()
)
ATTRIBUTE_CHANGES = frozenset((opmap["STORE_ATTR"], opmap["DELETE_ATTR"]))
IMPORT = opmap["IMPORT_NAME"]
# With more names, the operand of an instruction takes more than one byte.
MAX_NAMES = 256

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


def is_stateless(program: CodeType, other_stateful_names: frozenset[str] = frozenset()) -> bool:
    # The list grows while it is walked.
    codes = [program]
    for code in codes:
        codes += [constant for constant in code.co_consts if type(constant) is type(code)]
        if len(code.co_names) > MAX_NAMES or not has_stateless_instructions(code):
            return False
        for name in code.co_names:
            is_inner = name.startswith("_") and name not in PLAIN_UNDERSCORED_NAMES
            if is_inner or name in STATEFUL_NAMES or name in other_stateful_names:
                return False
    return True


def has_stateless_instructions(code: CodeType) -> bool:
    operations, operands = code.co_code[::2], code.co_code[1::2]
    # Outside a method, the attribute may be one of a module or of a library's class.
    if not ATTRIBUTE_CHANGES.isdisjoint(operations) and code.co_varnames[:1] != ("self",):
        return False
    place = operations.find(IMPORT)
    while place >= 0:
        if code.co_names[operands[place]].partition(".")[0] not in STATELESS_MODULES:
            return False
        place = operations.find(IMPORT, place + 1)
    return True
