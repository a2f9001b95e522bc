"""The numbers beside the plot: both fits, how closely they agree, the estimates, and my line."""

from PySide6.QtWidgets import QWidget

from likeline.analysis import sweeps
from likeline.analysis.analysis import SMALL, Analysis
from likeline.document import edits
from likeline.reports.equation import equation, printed_parameters
from likeline.reports.statistics import STATISTICS
from likeline.stats.fitting.fit import Fit
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.storage import examples
from likeline.text.numbers import UNDEFINED, number, with_error
from likeline.ui.base.style import Style
from likeline.ui.controls.guesses import GuessList, KeepGuess, TypedLine
from likeline.ui.controls.my_line_sliders import MyLineSliders
from likeline.ui.controls.panel import Panel
from likeline.ui.controls.registry import VERDICTS
from likeline.ui.controls.rows import RowList
from likeline.ui.plots.core.fit_lines import best_name, likeliest_route, routes_look_alike
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.card import Card, Readout
from likeline.ui.widgets.layouts import button, column, label, say, tooltip

_SSE, _LOG_LIKELIHOOD = STATISTICS["sse"], STATISTICS["log_likelihood"]
_SURE_DIGITS = 12  # beyond this the count only flickers with rounding
_AT_BOUND = "the fit has reached this bound, so it has no standard error."
_MOST_ESTIMATES = 6
_DATED = {"slope": "slope, per day", "intercept": "at 1970-01-01"}


def _written(analysis: Analysis, line: FittedCurve | None) -> str:
    points = analysis.points
    return equation(line, points.symbols if analysis.one_predictor else points.data) if line else UNDEFINED


def _readouts(analysis: Analysis, fit: Fit, *keys: str) -> list[Readout]:
    return [Readout(*STATISTICS[key].readout(analysis, fit)) for key in keys]


def _least_squares(analysis: Analysis, fit: Fit) -> list[Readout]:
    sse = sweeps.least_sse(fit)
    words = fit.problem.words
    figures = [Readout(sweeps.sse_title(analysis), number(sse), (words and words.squares) or _SSE.meaning)]
    if fit.problem.generalised_squares:
        return figures + _readouts(analysis, fit, *("residual_sd",) * (fit.data.y_error is None))
    if fit.data.y_error is None:
        mse = None if sse is None else sse / fit.n
        figures.append(
            Readout("Mean squared error (MSE)", number(mse), "SSE divided by the number of points.")
        )
    spread = ("residual_sd", "r2")[fit.data.y_error is not None :] if sweeps.one_optimum(fit) else ()
    school = analysis.document.squares_only and STATISTICS["r"].holds(analysis, fit)
    return figures + _readouts(analysis, fit, *spread, *("r",) * school)


def _likelihood(analysis: Analysis, fit: Fit) -> list[Readout]:
    figures = _readouts(analysis, fit, "log_likelihood")
    symbol, variables = fit.noise.scale_symbol, analysis.document.variables
    if variables.errors is not None and fit.chi2 is not None:
        reduced, chance = _readouts(analysis, fit, "chi2_reduced", "chi2_p_value")
        figures += [reduced._replace(name=f"Reduced χ², on {max(fit.residual_df, 0):,} d.f."), chance]
    elif variables.errors is not None and fit.model.scale is None:
        name = "Scale at weight 1" if variables.errors_are == "weights" else "Error bars rescaled by"
        figures.append(
            Readout(
                name, number(fit.scale), "the maximum-likelihood factor that matches them to the scatter."
            )
        )
    elif fit.noise.has_scale:
        if fit.model.scale is not None:
            figures.append(
                Readout(f"Noise scale, fixed ({symbol})", number(fit.model.scale), "the value that you gave.")
            )
        meaning = "the scale that makes the data most probable." + " It is √(SSE/n)." * fit.is_least_squares
        figures.append(
            Readout(
                f"Likeliest noise scale ({symbol}\u0302)",
                number(sweeps.natural_scale(analysis) or (0.0 if fit.exact else None)),
                meaning,
            )
        )
    shape = fit.model.noise.shape
    extra = {shape.key: fit.model.noise.estimates_shape} if shape else {}
    extra |= {one.name: True for one in fit.problem.nuisance} | {"deviance": fit.deviance is not None}
    return figures + _readouts(analysis, fit, *(key for key, shown in extra.items() if shown))


def _is_first_screen(analysis: Analysis, fit: Fit) -> bool:
    """Return whether this is a line through the opening example, where each route shows only its own score.

    An example loses its title once most of its points are the user's.
    """
    document, opening = analysis.document, examples.example("study")
    return (
        (document.table.title, document.table.credit) == (opening.title, opening.source)
        and document.variables == opening.variables
        and document.meets_least_squares
        and fit.curve.straight
        and not (document.squares_only or analysis.pages.derived)
    )


def _agreement(fit: Fit) -> str:
    digits = fit.agreement_digits
    if fit.penalised:
        return "≠ The prior pulls on the line"
    if not fit.routes_coincide:
        return "≠ The two fits differ"
    if digits is None:
        return ""
    shown = f"{_SURE_DIGITS}+" if digits >= _SURE_DIGITS else str(int(digits))
    return f"= Same {'line' if fit.curve.straight else 'curve'}, to {shown} digits"


def _estimates_title(fit: Fit) -> str:
    if fit.std_errors is None:
        return "Estimates"
    return "Estimates ± posterior SD" if fit.penalised else "Estimates ± standard errors"


def _estimates(analysis: Analysis, fit: Fit) -> list[Readout]:
    errors, at_bounds, dated = fit.errors, fit.model.at_bounds, _DATED if analysis.points.x_is_date else {}
    # Of an exact fit, what is only rounding is printed as zero.
    printed = dict(zip(fit.names, printed_parameters(fit.best, fit.data), strict=True)) if fit.exact else {}
    meaning = f"the estimate ± one standard error. {fit.error_method}"
    figures = [
        Readout(name, f"{with_error(value, None)}, at bound", _AT_BOUND)
        if name in at_bounds
        else Readout(
            dated.get(name, name), with_error(value * (printed.get(name) != "0"), errors.get(name)), meaning
        )
        for name, value in fit.estimates.items()
    ]
    if len(figures) > _MOST_ESTIMATES:
        figures = [Readout(f"{len(figures)} parameters", "see Results", "the Results tab lists them all.")]
    if typed := analysis.pages.derived:
        from likeline.analysis.derived import quantities  # not at launch: it loads the formula language

        figures += [
            Readout(one.name, with_error(one.estimate, one.std_error), f"{one.formula} ± one standard error.")
            for one in quantities(analysis)
            if one.text in typed and one.estimate is not None
        ][:_MOST_ESTIMATES]
    return [
        *figures,
        Readout(
            "Points fitted (n)", f"{fit.n:,}", "the rows used, without any that are excluded or incomplete."
        ),
    ]


class Readouts(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.setObjectName("readouts")
        self._brief = False
        self.least_squares, self.likelihood = Card("leastSquaresCard"), Card("likelihoodCard")
        self.mine, self.estimates = Card("myLineCard"), Card("estimatesCard")
        self.agreement, self.problem, self.notes = label(), label(wrap=True), label(wrap=True, muted=True)
        self.agreement.setToolTip(
            tooltip("Two separate solvers: one factorises a matrix to minimise SSE, and the other climbs ℓ.")
        )
        self.stop = button("Stop", editor.stop_fitting, "Give up on this fit.")
        self.sliders, self.verdicts = MyLineSliders(editor), RowList(editor, VERDICTS)
        self.guesses = RowList(editor, (TypedLine, KeepGuess, GuessList))
        cards = (
            self.mine,
            self.sliders,
            self.guesses,
            self.least_squares,
            self.likelihood,
            self.agreement,
            self.verdicts,
            self.estimates,
        )
        self.drop_prior = button(
            "Remove the prior",
            lambda: editor.apply("Remove the prior", edits.set_model(editor.document, prior=None)),
        )
        self._stack = column(self.problem, self.stop, self.drop_prior, *cards, self.notes)
        self.setLayout(self._stack)
        editor.analysed.connect(self._mark_if_stale)
        editor.watch(self)

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        for card, colour in zip(
            (self.least_squares, self.likelihood, self.mine, self.estimates),
            (style.least_squares, style.likelihood, style.mine, style.muted),
            strict=True,
        ):
            card.set_theme(style, colour)
        self.agreement.setFont(style.font(bold=True))
        self.agreement.setFixedSize(round(16.5 * style.em), round(1.5 * style.em))
        self.notes.setFont(style.font(0.92))

    def prepare(self, analysis: Analysis) -> object:
        fit = analysis.fit
        return fit and (
            _least_squares(analysis, fit),
            _likelihood(analysis, fit),
            _estimates(analysis, fit),
            _agreement(fit),
            analysis.my_score,
            analysis.notes,
        )

    def _mark_if_stale(self) -> None:
        if self.editor.analysis.document.table is not self.editor.document.table:
            self.agreement.setText("Refining…")

    def _show_fit(self, analysis: Analysis, fit: Fit, steady: bool) -> None:
        if not steady:
            self._brief = _is_first_screen(analysis, fit) and not self.editor.in_lesson
        rows = 1 if self._brief else None
        written = _written(analysis, fit.least_squares)
        found_by = f"The line with the least {sweeps.sse_name(analysis)}, found by factorising a matrix."
        self.least_squares.fill(
            sweeps.route_name(fit),
            written,
            _least_squares(analysis, fit)[:rows],
            steady=steady,
            meaning=found_by,
        )
        found_by = "The line with the greatest ℓ, found by climbing it."
        self.likelihood.fill(
            best_name(fit),
            written if routes_look_alike(fit) else _written(analysis, likeliest_route(fit)),
            _likelihood(analysis, fit)[:rows],
            steady=steady,
            meaning=found_by,
        )
        self.estimates.fill(_estimates_title(fit), "", _estimates(analysis, fit), steady=steady)
        self.agreement.setText("Refining…" if fit.provisional and fit.n > SMALL else _agreement(fit))

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        fit = analysis.shown_fit
        if fit:
            self._show_fit(analysis, fit, steady)
        else:  # in mid-drag the cards stay where they are, without their numbers
            for card in (self.least_squares, self.likelihood, self.estimates):
                card.blank()
            self.agreement.clear()
        if analysis.my_line:
            self.mine.fill(
                "My line",
                _written(analysis, analysis.my_line),
                self._my_figures(analysis)[: 1 if analysis.document.squares_only else 2],
                steady=steady,
                meaning="Your own candidate.",
            )
        self.mine.setVisible(analysis.my_line is not None)
        if steady:
            return
        for widget in (self.likelihood, self.agreement):
            widget.setVisible(fit is not None and not analysis.document.squares_only)
        self.estimates.setVisible(fit is not None and not self._brief)
        self.guesses.setVisible(bool(analysis.my_line or analysis.display.guesses))
        self.least_squares.setVisible(fit is not None and fit.least_squares is not None)
        say(self.problem, analysis.failure.text if analysis.failure else "")
        self.stop.setVisible(analysis.pending)
        self.drop_prior.setVisible(
            bool(analysis.failure and analysis.document.model.prior) and not analysis.pending
        )
        # A formula's controls and equations are tall, and its estimates are what it was typed for.
        first = fit is not None and not fit.curve.linear
        after: QWidget = self.guesses if first else self.agreement
        for moved in (self.verdicts, self.estimates)[:: -1 if first else 1]:
            if self._stack.indexOf(moved) != self._stack.indexOf(after) + 1:
                self._stack.removeWidget(moved)
                self._stack.insertWidget(self._stack.indexOf(after) + 1, moved)
            after = moved
        say(self.notes, "\n".join((*(fit.notes if fit else ()), *analysis.points.notes)))

    @staticmethod
    def _my_figures(analysis: Analysis) -> list[Readout]:
        score, fit = analysis.my_score, analysis.shown_fit
        sse, level = analysis.subject_scores or (None, None)
        about = "≈ " if score and score.provisional and len(analysis.points.data) > SMALL else ""
        if fit is None:
            return [
                Readout(sweeps.sse_title(analysis), number(sse), _SSE.meaning),
                Readout(_LOG_LIKELIHOOD.label, about + number(level), _LOG_LIKELIHOOD.meaning),
            ]
        return [
            Readout(
                f"{sweeps.sse_name(analysis)} (best {number(sweeps.least_sse(fit))})",
                number(sse),
                _SSE.meaning,
            ),
            Readout(f"ℓ (best {number(fit.log_likelihood)})", about + number(level), _LOG_LIKELIHOOD.meaning),
        ]
