"""The part of a script that defines the model and fits it."""

import math
from dataclasses import asdict

import numpy as np

from likeline.reports.scripts import groups, snippets
from likeline.reports.scripts.snippets import Code
from likeline.reports.scripts.writer import Writer
from likeline.stats.base.dataset import Array
from likeline.stats.curves.formula import BoundFormula
from likeline.stats.curves.grouped import BoundGroups
from likeline.stats.curves.linear import BoundLinear, BoundPolynomial
from likeline.stats.fitting.bounds import is_cornered
from likeline.stats.fitting.fit import Fit
from likeline.stats.model.priors import Lasso, Normal
from likeline.stats.numerics.linalg import lengths
from likeline.text.escaping import string_literal
from likeline.text.numbers import digits_to_resolve

# Beyond this condition number, raw powers of x would cost the libraries digits.
_WELL_CONDITIONED = 1e5
_MOST_FOR_SIMPLEX = 5000


class FitWriter:
    def __init__(self, writer: Writer, fit: Fit, x_names: list[str]) -> None:
        self._out, self._fit, self._x = writer, fit, x_names
        self._centred = False
        self._offset = False
        self._to_script = fit.curve.parameter_map  # from θ to the script's coefficients
        shape = fit.noise.shape
        self._shape = shape.value if shape else None
        lowest = shape.limits[0] if shape and shape.limits else 0.0
        self._frees_shape = fit.model.noise.estimates_shape and (self._shape or 0) > lowest and not fit.exact
        self._scale = fit.model.scale

    @property
    def estimates(self) -> str:
        """The code that gives the estimates from p."""
        return self._out.code(snippets.ESTIMATES[self._centred])

    def write(self) -> bool:
        """Add the model, its fit and the table of estimates. Return whether these have errors."""
        out, form = self._out, self._fit.best.members()[0].curve
        if isinstance(form, BoundFormula):
            self._formula(form)
        else:
            self._design()
        out.paragraph()
        self._likelihood()
        out.paragraph()
        has_errors = self._solve()
        out.paragraph()
        self._results(has_errors)
        return has_errors

    def _formula(self, form: BoundFormula) -> None:
        out, curve, held = self._out, form.family, self._fit.model.fixed
        names = dict(zip(curve.parameter_names, curve.source_names(out.language), strict=True))
        parameters = [names[name] for name in form.names] + [
            f"{own}={held[name]!r}" for name, own in names.items() if name not in form.names
        ]
        arguments = ", ".join([*curve.variables, *parameters])
        out.add(snippets.FORMULA, arguments=arguments, formula=curve.source(out.language))
        used = ", ".join(self._x[index] for index in curve.variables.values())
        mean = out.code(snippets.FORMULA_VALUES, x=used)
        if isinstance(self._fit.curve, BoundGroups):
            mean = f"formula({', '.join([used, *groups.by_point(out, self._fit.curve.layout)])})"
            mean = mean if out.python else f"unname({mean})"
        out.add(snippets.CURVE, x=", ".join(self._x), mean=mean)

    def _design(self) -> None:
        out, fit = self._out, self._fit
        form, held, x = fit.model.curve.bind(fit.data, {}), fit.model.fixed, self._x
        layout = fit.curve.layout if isinstance(fit.curve, BoundGroups) else None
        form = form.member if isinstance(form, BoundGroups) else form
        assert isinstance(form, BoundLinear)
        if form.has_intercept and not (held or fit.penalised or layout) and len(form.names) > 1:
            self._centred = bool(np.linalg.cond(form.inverse_map) > _WELL_CONDITIONED)
        given, centred = ", ".join(x), ""
        if self._centred:
            x, centred = self._centre(form)
        terms = [out.power(x[predictor], power) for predictor, power in form.terms]
        if layout:
            free, fixed = groups.grouped_terms(layout, terms)
        else:
            free = [term for name, term in zip(form.names, terms, strict=True) if name not in held]
            fixed = [(value, terms[form.names.index(name)]) for name, value in held.items()]
        columns = out.code(snippets.COLUMNS, columns=", ".join(free))
        out.add(snippets.TERMS, x=given, centred=centred, columns=columns)
        out.assign("X", f"terms_at({given})")
        eta = out.code(snippets.LINEAR_VALUES, x=given)
        if fixed:
            offset = " + ".join(f"{value!r} * {term}" for value, term in fixed)
            out.assign("held", offset)
            self._offset, eta = True, f"{offset} + {eta}"
        out.add(snippets.CURVE, x=given, mean=out.code(snippets.MEAN_OF_LINK[fit.best.link.name], eta=eta))

    def _centre(self, form: BoundLinear) -> tuple[list[str], str]:
        """Write the centres. Return the centred predictors' names, and the lines that work them out."""
        out, size = self._out, len(form.names)
        out.remark("Fit in centred coordinates, which lose no digits; to_raw converts the coefficients back.")
        centres, widths = zip(*form.scaling, strict=True)
        out.assign("centre", out.vector(centres))
        out.assign("width", out.vector(widths))
        names = [name.replace("x", "u") for name in self._x]
        lines = "".join(
            out.code(Code("    §u = §value\n", "  §u <- §value\n"), u=name, value=value)
            for index, (name, x) in enumerate(zip(names, self._x, strict=True))
            for value in [f"({x} - {out.item('centre', index)}) / {out.item('width', index)}"]
        )
        to_raw = snippets.POLYNOMIAL_TO_RAW if isinstance(form, BoundPolynomial) else snippets.PLANE_TO_RAW
        out.add(to_raw, size=size, degree=size - 1)
        self._to_script = form.with_scaling(((0.0, 1.0),) * len(names)).parameter_map
        return names, lines

    def _likelihood(self) -> None:
        out, noise = self._out, self._fit.noise
        if self._scale is not None:
            out.assign("scale", self._scale)
        if noise.shape and not self._frees_shape:
            out.assign("shape", f"{self._shape!r}  # {noise.shape.name.partition(' (')[0].lower()}")
        if noise.script.constants:
            out.add(Code(*noise.script.constants))
        more = ", s" * noise.has_scale + ", shape" * self._frees_shape
        out.add(snippets.LOG_LIKELIHOOD, more=more, density=out.code(Code(*noise.script.log_density)))

    def _solve(self) -> bool:
        """Whether the solver leaves a covariance."""
        out, fit = self._out, self._fit
        noise, prior, estimated = fit.noise, fit.model.prior, self._scale is None
        target, linear = "y - held" if self._offset else "y", fit.curve.takes_link
        covariance = out.code(snippets.LEAST_SQUARES_COVARIANCES[estimated])
        if is_cornered(fit):
            out.remark("Every parameter is at a bound, so nothing is left to fit.")
            out.assign("p", out.vector(fit.parameters))
            for name, value in (("scale", fit.scale), ("shape", self._shape)):
                if value is not None:
                    out.assign(name, repr(value))
            return False
        if prior:
            if isinstance(prior, Normal):
                out.assign("prior_sd", out.vector(np.broadcast_to(prior.deviations, len(fit.names))))
            elif isinstance(prior, Lasso):
                self._start()
            out.add(snippets.PRIORS[prior.family], strength=prior.strength)
        elif noise.quadratic and linear:
            out.add(snippets.LEAST_SQUARES, target=target, cov=covariance)
        elif noise.quadratic and not fit.exact:
            self._start()
            sigma = "y_error" if estimated else "scale * y_error"
            out.add(snippets.NONLINEAR_LEAST_SQUARES, sigma=sigma, known=not estimated, cov=covariance)
        elif noise.discrete and linear and not noise.shape:
            family = out.code(snippets.GLM_FAMILIES[noise.link.name])
            more = ", offset=held" * self._offset + out.code(snippets.GLM_TRIALS) * noise.needs_trials
            out.add(snippets.GLM, family=family, offset=more)
        elif noise.check_loss and linear:
            method = ', method = "fn"' * (fit.n > _MOST_FOR_SIMPLEX)
            out.add(snippets.QUANTILE_REGRESSION, target=target, tau=noise.check_loss.tau, method=method)
        else:
            return self._maximise()
        if noise.has_scale and estimated:
            arms = asdict(noise.check_loss) if noise.check_loss else {}
            out.assign("scale", out.code(snippets.SCALES[noise.power or 2], **arms))
        if fit.std_errors is not None and noise.check_loss:
            self._sparsity_errors()
        return fit.std_errors is not None

    def _sparsity_errors(self) -> None:
        noise = self._fit.noise
        assert noise.check_loss
        tau = noise.check_loss.tau
        self._out.add(snippets.SPARSITY, tau=tau, assumed=f"{math.exp(-noise.log_normaliser(0.0)):.15g}")
        self._out.add(snippets.WEIGHTED_COVARIANCE, unit=f"({tau} * (1 - {tau}))**0.5 * sparsity * y_error")

    def _start(self, *positive: float) -> Array:
        """Writes the starting values, and gives about one standard error for each."""
        fit = self._fit
        root = self._to_script @ fit.covariance_root
        values = self._to_script @ fit.best.theta if self._centred else fit.parameters
        steps = lengths(root)
        # How far each can move alone is less than its error, by as much as the parameters are correlated.
        alone = steps / lengths(np.asarray(np.linalg.pinv(root / steps[:, None], rcond=0).T, np.float64))
        pairs = zip(values.tolist(), (alone * (1e-9 if fit.exact else 0.01)).tolist(), strict=True)
        rounded = [float(f"{value:.{digits_to_resolve(value, step, 3)}g}") for value, step in pairs]
        self._out.remark("Start near Likeline's estimates, as there can be more than one optimum.")
        self._out.assign(
            "start", self._out.vector([*rounded, *(float(f"{value:.2g}") for value in positive)])
        )
        return np.append(steps, np.array(positive) / np.sqrt(fit.n))

    def _free(self) -> dict[str, float]:
        """Return what is fitted besides p, by name, with the value near which it starts."""
        fit = self._fit
        free = {"scale": fit.scale} if fit.model.estimates_scale and fit.scale else {}
        return free | ({"shape": self._shape} if self._frees_shape and self._shape else {})

    def _maximise(self) -> bool:
        out, fit, size = self._out, self._fit, len(self._fit.names)
        free = self._free()
        if fit.noise.has_scale and fit.scale is None:
            out.remark("The fit is exact, so the likelihood has no maximum over the scale: hold that small.")
            out.assign("scale", f"{fit.working_scale * 1e-6:.1g}")
        steps = self._start(*free.values()) * (1e-6 if fit.scale is None and fit.exact else 1)
        out.assign("step", out.vector(float(f"{step:.2g}") for step in steps))
        found = {"p": f"q[:{size}]" if out.python else f"q[1:{size}]"}
        found |= {name: out.item("q", index) for index, name in enumerate(free, size)}
        out.add(
            snippets.MAXIMUM_LIKELIHOOD,
            arguments=self._arguments(found),
            names=", ".join(found),
            values=", ".join(found.values()),
            assignments="\n".join(f"{name} <- {value}" for name, value in found.items()),
        )
        if fit.std_errors is None:
            return False
        if not (fit.noise.discrete or fit.noise.check_loss):
            out.add(snippets.HESSIAN_COVARIANCE, size=size)
            return True
        out.add(snippets.JACOBIAN, size=size)
        if fit.noise.check_loss:
            self._sparsity_errors()
        else:
            variance = fit.noise.script.variance.replace("§mean", "mean_at(p)")
            out.add(snippets.WEIGHTED_COVARIANCE, unit=f"({variance})**0.5")
        return True

    def _arguments(self, found: dict[str, str]) -> str:
        """Of `log_likelihood_at`."""
        arguments = [found.get("p", "p")]
        if self._fit.noise.has_scale:
            arguments.append(f"{found.get('scale', 'scale')} * y_error")
        if self._frees_shape:
            arguments.append(found.get("shape", "shape"))
        return ", ".join(arguments)

    def _results(self, has_errors: bool) -> None:
        out, fit, columns = self._out, self._fit, ["estimates"]
        out.assign("estimates", self.estimates)
        if has_errors:
            out.assign("std_errors", out.code(snippets.STD_ERRORS[self._centred]))
            columns.append("std_errors")
        names, titles = (", ".join(map(string_literal, texts)) for texts in (fit.names, columns))
        out.add(snippets.PRINT_TABLE, names=names, titles=titles, columns=", ".join(columns))
        if fit.log_likelihood is not None:
            out.assign("log_likelihood", f"log_likelihood_at({self._arguments({})})")
            for name in ["scale"] * fit.noise.has_scale + ["log_likelihood"]:
                out.add(snippets.PRINT_VALUE, name=name)
