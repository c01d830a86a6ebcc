import pytest
from bits import MODULATIONS, TARGET, measured


@pytest.mark.parametrize("name", MODULATIONS)
def test_blind_bits_are_within_two_decibels_of_theory(rng, name):
    """Long enough to be demodulated in more than one block."""
    width, _, theory = MODULATIONS[name]
    assert measured(rng, name, theory + 2, 6000 * width) <= TARGET
