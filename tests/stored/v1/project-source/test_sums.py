from sums import double, successor


def test_double():
    assert double(2) == 4


def test_successor():
    assert successor(2) == 3
