"""What `likeline.fit` returns. Whatever goes beyond the estimates is computed when it is first read."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from likeline.analysis import uncertainty
from likeline.analysis.analysis import Analysis, analyse
from likeline.analysis.cache import FitCache
from likeline.api.errors import FitError, UsageError
from likeline.api.frames import named_columns
from likeline.api.places import terms_at
from likeline.document.document import Document, model_to_fit
from likeline.document.fit_rows import gather
from likeline.reports.options import NO_EXTRAS, Extras
from likeline.stats.base.dataset import Array, Predictors
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference import intervals
from likeline.stats.inference.slices import LikelihoodSlices
from likeline.text.numbers import with_error

Interval = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    """One fitted number. What is undefined is None, and an unbounded end of an interval is ±inf."""

    name: str
    estimate: float
    std_error: float | None
    _more: Callable[[str, str], Any] = field(repr=False, compare=False)

    @property
    def interval(self) -> Interval | None:
        """The confidence interval at the fit's level, as in the command's JSON."""
        return self._ends("interval")

    @property
    def profile_interval(self) -> Interval | None:
        """The profile-likelihood interval, which is the one to quote for a formula's parameter."""
        return self._ends("profile_interval")

    @property
    def p_value(self) -> float | None:
        """The two-sided p-value against a true value of zero."""
        value = self._more(self.name, "p_value")
        return None if value is None or np.isnan(value) else float(value)

    def _ends(self, kind: str) -> Interval | None:
        ends = self._more(self.name, kind)
        return (
            None
            if ends is None or None in list(ends) or np.isnan(ends).any()
            else (float(ends[0]), float(ends[1]))
        )

    def __float__(self) -> float:
        return self.estimate

    def __str__(self) -> str:
        return with_error(self.estimate, self.std_error)


class FitResult:
    """A fit. Printing it gives the command's report, and a notebook shows its figure and table."""

    def __init__(
        self,
        fit: Fit,
        source: Analysis | Callable[[], Document],
        extras: Extras = NO_EXTRAS,
        file: str | None = None,
    ) -> None:
        self._fit, self._source, self._extras, self._file = fit, source, extras, file

    @cached_property
    def _analysis(self) -> Analysis:
        if isinstance(self._source, Analysis):
            return self._source
        document, fit = self._source(), self._fit
        points, model = (
            gather(document.table, document.variables),
            model_to_fit(document.variables, document.model),
        )
        return Analysis(
            document, FitCache(points, document.model, model, fit, LikelihoodSlices(fit), final=True)
        )

    @cached_property
    def _reported(self) -> Analysis:
        """The analysis with both routes, which a full report shows."""
        return analyse(self.document) if self._fit.is_least_squares else self._analysis

    @property
    def document(self) -> Document:
        """The data and the settings, as the window holds them. Its fields are not a stable interface."""
        return self._analysis.document

    @cached_property
    def parameters(self) -> Mapping[str, Estimate]:
        """The fitted parameters by name, in the curve's order. One at a bound has no error."""
        fit, errors, more = self._fit, self._fit.errors, self._of_parameter
        return {name: Estimate(name, value, errors.get(name), more) for name, value in fit.estimates.items()}

    def _of_parameter(self, name: str, kind: str) -> Any:
        analysis, fit = self._analysis, self._fit
        if name not in fit.names:
            return None
        if kind == "interval":
            values = self._intervals
        else:
            values = (uncertainty.p_values if kind == "p_value" else uncertainty.profile_limits)(analysis)
        return None if values is None else values[fit.names.index(name)]

    @cached_property
    def _intervals(self) -> Array | None:
        return intervals.intervals(self._fit, self._analysis.pages.level)

    @cached_property
    def derived(self) -> Mapping[str, Estimate]:
        """The quantities that a named curve offers, such as a half-life, and those of `derive=`."""
        from likeline.reports.after_fit import as_json

        found = as_json(self._analysis).get("derived", {})

        def more(name: str, kind: str) -> Any:
            return found[name].get(kind)

        return {
            name: Estimate(
                name, np.nan if one["estimate"] is None else one["estimate"], one["std_error"], more
            )
            for name, one in found.items()
        }

    @property
    def unknowns(self) -> Mapping[str, Estimate]:
        """The x of each unknown of `invert=` or `unknowns=`, by its readings or its row; NaN with no x."""
        from likeline.analysis.unknowns import unknowns
        from likeline.reports.after_fit import labelled

        found = {labelled(one.name, one.group): one for one in unknowns(self._analysis)}

        def more(name: str, kind: str) -> Any:
            return found[name].interval if kind == "interval" else None

        return {
            name: Estimate(name, np.nan if one.x is None else one.x, one.std_error, more)
            for name, one in found.items()
        }

    @property
    def covariance(self) -> Array | None:
        """The estimates' covariance matrix, in the order of `parameters`, without any at a bound."""
        root = self._fit.error_root
        if root is None:
            return None
        root = self._fit.curve.parameter_map @ root
        return root @ root.T

    @cached_property
    def statistics(self) -> Mapping[str, float | None]:
        """Such as r2, chi2, log_likelihood and aic: those that apply to this model, by their JSON keys."""
        from likeline.reports.statistics import statistic_values

        return statistic_values(self._analysis, self._fit)

    @property
    def n(self) -> int:
        """The number of rows that were fitted."""
        return self._fit.n

    @property
    def n_dropped(self) -> int:
        """The number of rows that were left out; `notes` says why."""
        return len(self._analysis.points.dropped)

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the result must know."""
        return self._analysis.notes

    @property
    def warnings(self) -> tuple[str, ...]:
        """A sentence for each model check that fails, the most serious first."""
        from likeline.analysis.checks import findings

        return tuple(one.text for one in findings(self._analysis) or () if not one.passed)

    @cached_property
    def fitted(self) -> Array:
        """The curve at each row that was given, with NaN for one that was left out."""
        return self._by_row(self._fit.best(self._fit.data.x))

    @cached_property
    def residuals(self) -> Array:
        """y less the curve at each row that was given, with NaN for one that was left out."""
        return self._by_row(self._fit.data.y) - self.fitted

    def _by_row(self, values: Array) -> Array:
        every = np.full(self.document.table.size, np.nan)
        every[self._analysis.points.rows] = values
        return every

    def predict(self, x: Any, *, group: object = None) -> Array:
        """Return the curve at m places, (m,). With a y transform, this is the transformed y.

        x is given before any transform. Several predictors are an (m, p) array, or a frame with their names.
        """
        with np.errstate(all="ignore"):
            return np.asarray(self._fit.best(self._terms(x, group)))

    def bands(self, x: Any, *, group: object = None) -> intervals.Bands:
        """Return the curve at m places as `fit`, with `confidence` and `prediction` limits, each (2, m)."""
        with np.errstate(all="ignore"):
            return intervals.bands(self._fit, self._terms(x, group), self._analysis.pages.level)

    def _terms(self, x: Any, group: object) -> Predictors:
        document, groups = self.document, self._fit.data.groups
        names = [document.table.columns[index].name for index in document.variables.x]
        if (named := named_columns(x)) is not None:
            if missing := [name for name in names if name not in dict(named)]:
                raise UsageError(f"predict needs the column “{missing[0]}”")
            columns = [dict(named)[name] for name in names]
        elif len(names) == 1:
            columns = [x if np.ndim(x) else [x]]
        else:
            columns = list(np.atleast_2d(x if isinstance(x, np.ndarray) else np.array(x, object)).T)
        terms = terms_at(document, columns, "predict")
        if not groups and group is None:
            return terms
        label = f"{group:g}" if isinstance(group, float) else str(group)
        if group is None or label not in groups:
            raise UsageError(
                f"group= must be one of {', '.join(groups)}" if groups else "this fit has no groups"
            )
        return (*terms, np.full(len(terms[0]), float(groups.index(label))))

    def to_dict(self) -> dict[str, Any]:
        """Return what the command prints with --json."""
        import json

        from likeline.reports.json_report import json_report

        report: dict[str, Any] = json.loads("".join(json_report(self._reported, self._extras, self._file)))
        return report

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a document that the window opens. Its name must end in .likeline. Raises OSError."""
        from likeline.storage import disk

        if not disk.is_document(path := Path(path).expanduser()):
            raise UsageError(f"a document’s name must end in {disk.SUFFIX}")
        disk.save(self.document, path)

    def save_figure(self, path: str | os.PathLike[str]) -> None:
        """Write the figure as PNG, SVG or PDF, by the name's suffix. It needs no display. Raises OSError."""
        from likeline.api import display
        from likeline.storage.disk import write_atomically

        if (path := Path(path).expanduser()).suffix.lower() not in (".png", ".svg", ".pdf"):
            raise UsageError("a figure’s name must end in .png, .svg or .pdf")
        write_atomically(path, display.figure(self.document, path.suffix))

    def show(self, *, wait: bool = False) -> None:
        """Open a copy of the fit in the live window. With `wait`, return only once that is closed."""
        from likeline.api import display

        display.show(self.document, wait=wait)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the document, to be refitted, so that a result can come back from a pool of processes."""
        from likeline.storage.format import encode

        return _unpickled, (encode(self.document), self._extras, self._file)

    def __str__(self) -> str:
        from likeline.reports.text_report import text_report

        return "".join(text_report(self._reported, self._extras))

    def __repr__(self) -> str:
        estimates = ", ".join(f"{name} = {one}" for name, one in self.parameters.items())
        return f"<FitResult of {self.n:,} points: {estimates}>"

    def _repr_html_(self) -> str:
        from base64 import b64encode
        from html import escape

        from likeline.api import display
        from likeline.reports.results_table import results_html

        notes = [*self.warnings, *self.notes]
        try:
            png = b64encode(display.figure(self.document, ".png")).decode()
            figure = f'<img alt="The data and the fit" width="600" src="data:image/png;base64,{png}">'
        except FitError as error:
            figure, notes = "", [*notes, str(error)]
        remarks = "".join(f"<p>{escape(note)}</p>" for note in notes)
        # The classes keep a notebook from reading $…$ in the user's names as mathematics.
        table = results_html(self._analysis)
        return f'<div class="tex2jax_ignore mathjax_ignore">{figure}{table}{remarks}</div>'


def _unpickled(saved: bytes, extras: Extras, file: str | None) -> FitResult:
    from likeline.storage.format import decode

    analysis = analyse(decode(saved))
    assert analysis.fit is not None
    return FitResult(analysis.fit, analysis, extras, file)
