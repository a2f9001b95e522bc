import math

import pytest

from likeline.text.numbers import as_latex, digits_to_resolve, likelihood, number, p_value, with_error


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.6, "0.6000"),
        (-2.2, "−2.200"),
        (9.99996, "10.00"),
        (123456.7, "123457"),
        (999999.7, "1.000×10⁶"),
        (6e-19, "6.000×10⁻¹⁹"),
        (5e-324, "4.941×10⁻³²⁴"),
        (-0.0, "0"),
        (math.nan, "–"),
        (None, "–"),
    ],
)
def test_number(value, text):
    assert number(value) == text


def test_trimming_spares_whole_numbers():
    assert [number(value, trim=True) for value in (100.0, 1000.0, 2.5e9)] == ["100", "1000", "2.5×10⁹"]


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (0.6, 0.2828, "0.60 ± 0.28"),
        (-0.001, 0.996, "0.0 ± 1.0"),
        (12345.6, 234.0, "12350 ± 230"),
        (6.02e-19, 2.83e-20, "(6.02 ± 0.28)×10⁻¹⁹"),
        (-1.02e12, 4.8e11, "(−1.02 ± 0.48)×10¹²"),
        (0.0, 5e-324, "(0.0 ± 4.9)×10⁻³²⁴"),
        (1.7e308, 1.2e308, "(1.7 ± 1.2)×10³⁰⁸"),
        (2.5, None, "2.5"),
        (2.5, 0.0, "2.5"),
        (math.nan, 1.0, "–"),
    ],
)
def test_estimate_matches_its_error(value, error, text):
    assert with_error(value, error) == text


def test_likelihood_does_not_underflow():
    assert likelihood(-5000 * math.log(10) + math.log(2.5)) == "2.5×10⁻⁵⁰⁰⁰"
    assert likelihood(math.log(9.99e-7)) == "1.0×10⁻⁶"
    assert likelihood(math.log(0.25)) == "0.250"


def test_p_value():
    assert [p_value(value) for value in (0.124, 0.0, None)] == ["0.12", "< 10⁻³⁰⁰", "–"]


def test_digits_to_resolve():
    assert [digits_to_resolve(1.7e12, step) for step in (1e11, 1.0, 1e-30, math.nan)] == [4, 13, 16, 4]


def test_latex():
    assert as_latex("(−6.02 ± 0.28)×10⁻¹⁹") == r"(-6.02 \pm 0.28) \times 10^{-19}"
