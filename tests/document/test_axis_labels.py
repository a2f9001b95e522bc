import pytest

from likeline.document.transforms import TRANSFORMS


@pytest.mark.parametrize(
    ("transform", "label", "expected"),
    [
        ("none", "Period (s)", "Period (s)"),
        ("square", "Period (s)", "Period² (s²)"),
        ("square", "Swing time", "(Swing time)²"),
        ("reciprocal", "v (m/s)", "1/v (1/(m/s))"),
        ("sqrt", "L (m)", "√L (√m)"),
        ("log", "T (K)", "log(T / K)"),
        ("log10", "c (mol/L)", "log₁₀(c / (mol/L))"),
    ],
)
def test_an_axis_label_transforms_its_unit_too(transform, label, expected):
    assert TRANSFORMS[transform].axis_label(label) == expected
