"""Properties of the messages between a sample and its tests. `values.rs` runs the one that it names."""

import collections
import fractions
import pickle
import random
import resource
import sys

from bugsmith_examination import Examination
from bugsmith_link import RETURNED, Link

Point = collections.namedtuple("Point", "x y")
draw = random.Random(0)


class Refused(BaseException):
    pass


class Side(Link):
    parse = Examination.parse

    def give_up(self, error):
        raise Refused


def new_side(sign, tracks_objects):
    side = Side(sign)
    side.tracks_objects = tracks_objects
    return side


def message_of(sender, value):
    return b"".join(sender.pack(RETURNED, 0, (), [value]))[8:]


def any_key(depth):
    atoms = [None, True, -3, 2**70, 0.5, "é\ud800", b"\0", 1j, fractions.Fraction(1, 3), range(3)]
    if depth == 0 or draw.random() < 0.6:
        return draw.choice(atoms)
    return draw.choice([tuple, frozenset])(any_key(depth - 1) for _ in range(draw.randrange(3)))


def any_value(depth):
    if depth == 0:
        return any_key(2)
    items = [any_value(depth - 1) for _ in range(draw.randrange(4))]
    mapping = {any_key(2): item for item in items}
    containers = [items, tuple(items), collections.deque(items), set(mapping), Point(items, items), bytearray(b"a")]
    mappings = [mapping, collections.OrderedDict(mapping), collections.defaultdict(list, mapping)]
    return draw.choice(containers + mappings)


def values_arrive_equal():
    for _ in range(1000):
        tracks_objects = draw.random() < 0.5
        sample, tests = new_side(-1, tracks_objects), new_side(1, tracks_objects)
        sent = [any_value(3)]
        (arrived,) = tests.unpack(message_of(sample, sent))[3]
        assert arrived == sent, sent

        arrived.append(any_value(2))
        (returned,) = sample.unpack(message_of(tests, arrived))[3]
        assert returned == arrived, arrived
        assert (returned is sent) == tracks_objects


def damage_is_harmless():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    events = []
    sys.addaudithook(lambda event, _: event.startswith(("os.", "open")) and events.append(event))
    # An honest message may make an import.
    new_side(1, True).unpack(message_of(new_side(-1, True), [Point(1, 2), fractions.Fraction(1)]))
    events.clear()

    refusals = 0
    for _ in range(3000):
        message = bytearray(message_of(new_side(-1, True), any_value(2)))
        for _ in range(draw.randint(1, 3)):
            message[draw.randrange(len(message))] = draw.randrange(256)
        try:
            new_side(1, True).unpack(bytes(message))
        except Refused:
            refusals += 1
    assert 1000 < refusals < 3000, refusals

    try:
        new_side(1, True).unpack(pickle.dumps((RETURNED, 0, (), [print], None, None)))
    except Refused:
        assert not events, events
    else:
        raise AssertionError("a pickle has named a function")


globals()[sys.argv[1]]()
