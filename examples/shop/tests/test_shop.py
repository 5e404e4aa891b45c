import pytest
from shop.basket import Basket
from shop.prices import discounted, shipping


@pytest.fixture
def basket():
    basket = Basket()
    basket.add("tea", 350, count=2)
    basket.add("tea", 350)
    return basket


def test_a_discount_is_rounded_down():
    assert discounted(999, 10) == 900


@pytest.mark.parametrize(("cents", "kilograms", "fee"), [(100, 1, 400), (100, 5, 550), (9000, 5, 0)])
def test_shipping(cents, kilograms, fee):
    assert shipping(cents, kilograms) == fee


def test_the_total_has_the_discount_and_the_shipping(basket):
    assert basket.total(percent_off=20) == 840 + 400


def test_a_count_must_be_positive(basket):
    with pytest.raises(ValueError):
        basket.add("jam", 200, count=0)
