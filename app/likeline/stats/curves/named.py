"""The curves that have names. Each is a formula, parsed when first used."""

from likeline.stats.curves.base import Curve
from likeline.stats.curves.formula import Formula

NAMED_CURVES: dict[str, Curve] = {
    curve.spec: curve
    for curve in (
        Formula("exponential", "Exponential growth", "a*exp(k*x)"),
        Formula("decay", "Exponential decay", "a*exp(-x/tau) + c"),
        Formula("power", "Power law", "a*x^b"),
        Formula("logarithm", "Logarithm", "a + b*ln(x)"),
        Formula("logistic", "Logistic", "L/(1 + exp(-k*(x - x0)))"),
        Formula("michaelis-menten", "Michaelis–Menten", "V_max*x/(K_m + x)"),
        Formula("gaussian-peak", "Gaussian peak", "A*exp(-(x - mu)^2/(2*w^2)) + c"),
        Formula("sinusoid", "Sinusoid", "A*sin(2*pi*x/T + phi) + c"),
        Formula("damped-oscillation", "Damped oscillation", "A*exp(-x/tau)*cos(2*pi*x/T + phi) + c"),
    )
}
