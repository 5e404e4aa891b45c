from double import double
from square import square


def test_double():
    assert double(3) == 6


def test_square():
    assert square(3) == 9
