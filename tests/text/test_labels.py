import pytest

from likeline.text.labels import BASELINE, SUBSCRIPT, marked, marked_symbol, runs, unmarked, with_powers


def spelt(label):
    wrappers = {BASELINE: "{}", SUBSCRIPT: "[{}]"}
    return "".join(wrappers.get(level, "<{}>").format(text) for level, text in runs(label))


@pytest.mark.parametrize(
    ("typed", "drawn"),
    [
        (r"\tau and \Omega, \lambda", "τ and Ω, λ"),
        (r"\Delta T / s^{-1}", "ΔT / s<−1>"),
        ("H_2O and CO_2", "H[2]O and CO[2]"),
        ("K_m, v_max and Rate_{treated}", "K[m], v[max] and Rate[treated]"),
        (r"\sigma_y^2 in m^2 s^-1", "σ[y]<2> in m<2> s<−1>"),
        ("e^(-k t)", "e<−k t>"),
        *((text, text) for text in ("body_mass_g", "<b>a</b> & $x$", r"C:\data\run", "a ^ b _", "x^{", "")),
        ("two\nlines", "two lines"),
    ],
)
def test_a_typed_label_takes_greek_and_scripts_and_nothing_else(typed, drawn):
    assert spelt(marked(typed)) == drawn


def test_a_columns_name_gives_only_its_powers():
    assert spelt(with_powers(r"run_1 \tau T^2 (s^-1)")) == r"run_1 \tau T<2> (s<−1>)"


@pytest.mark.parametrize(
    ("name", "drawn"),
    [("tau", "τ"), ("b1", "b[1]"), ("tau_2", "τ[2]"), ("half_life", "half_life"), ("EC50", "EC[50]")],
)
def test_a_parameter_is_drawn_as_its_symbol(name, drawn):
    assert spelt(marked_symbol(name)) == drawn


def test_a_label_has_a_plain_form_for_other_programs():
    assert unmarked(marked(r"H_2O, s^{-1}, K_m, e^{a+b}, \mu")) == "H₂O, s⁻¹, K_m, e^(a+b), μ"
