"""The lines: both fits, my line with its handles, pinned fits, and the bands around the best one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from likeline.analysis import pins, sweeps
from likeline.analysis.analysis import Analysis
from likeline.analysis.exploring import handles
from likeline.reports.equation import equation
from likeline.stats.base.dataset import Array, Dataset, Predictors
from likeline.stats.curves.grouped import BoundGroups
from likeline.stats.fitting.fit import Fit
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.text.escaping import one_line
from likeline.text.numbers import number
from likeline.ui.base.style import Style
from likeline.ui.plots.core import series
from likeline.ui.plots.core.painter import AROUND, Dash, PlotPainter
from likeline.ui.plots.core.plot import Key
from likeline.ui.plots.core.scale import AxisScale

_SHARPEST_BEND = 20  # pixels; a curve that turns faster between samples is sampled at every pixel
_PIN_DASHES: tuple[Dash, ...] = ("dash-dot", "dotted", "dashed")


@dataclass(frozen=True)
class Reveal:
    """The best fit on its way out from my line."""

    origin: FittedCurve
    share: float


def trace(painter: PlotPainter, line: FittedCurve) -> tuple[Array, Array]:
    """Return the line across the pane, in pixels; with groups, one after another with gaps between."""
    if line.curve is not (members := line.members())[0].curve:
        xs, ys = zip(*(trace(painter, member) for member in members), strict=True)
        return np.concatenate([np.append(x, np.nan) for x in xs]), np.concatenate(
            [np.append(y, np.nan) for y in ys]
        )
    if _looks_straight(painter, line):
        x = painter.x.across(2)
        y = painter.y.exact_pixel(line((x,)))
        if np.abs(y).max() < 20_000:
            return painter.x.pixel(x), y
    for pixels_apart in (1,) if painter.style.for_print else (5, 1):
        x = painter.x.across(max(int(painter.x.length / pixels_apart), 8))
        y = painter.y.pixel(line((x,)))
        if not (np.abs(np.diff(y, 2))[painter.y.shows(y[1:-1])] > _SHARPEST_BEND).any():
            break
    # What is far outside need not be stroked. A formula that leaps from above to below has a pole there.
    side = np.sign(np.trunc((y - painter.rect.center().y()) / painter.y.length))
    unseen = side[1:] * side[:-1] > 0 if line.curve.linear else side[1:] * side[:-1] != 0
    y[1:-1][unseen[1:] & unseen[:-1]] = np.nan
    return painter.x.pixel(x), y


def _looks_straight(painter: PlotPainter, line: FittedCurve) -> bool:
    return line.curve.straight and line.link.name == "identity" and not (painter.x.log or painter.y.log)


def draw_fan(painter: PlotPainter, like: FittedCurve, thetas: Array, colour: str, alpha: float) -> None:
    """Many thin lines of one kind."""
    if isinstance(like.curve, BoundGroups):
        every = like.curve.member_thetas(thetas)
        like, thetas = like.members()[0], every.reshape(-1, every.shape[-1])
    x = painter.x.across(2 if _looks_straight(painter, like) else 48)
    y = painter.y.pixel(like.link.mean(like.curve.values(thetas, (x,))))
    x = np.broadcast_to(painter.x.pixel(x), y.shape)
    joined = np.isfinite(y[:, 1:] + y[:, :-1])
    painter.segments(
        [ends[joined] for ends in (x[:, :-1], y[:, :-1], x[:, 1:], y[:, 1:])], colour, 1.0, alpha
    )


def pin_look(place: int, style: Style) -> tuple[str, Dash]:
    return style.foreground if place < 3 else style.muted, _PIN_DASHES[place % 3]


def best_name(fit: Fit) -> str:
    return "Most probable (MAP)" if fit.model.prior else "Maximum likelihood"


def likeliest_route(fit: Fit) -> FittedCurve:
    """Where the likelihood route ended, by its own solver."""
    return fit.best if fit.penalised else fit.maximum_likelihood or fit.best


def routes_look_alike(fit: Fit) -> bool:
    """Return whether the two solvers' curves agree to more digits than are ever drawn or printed."""
    return sweeps.one_optimum(fit) and (fit.agreement_digits or 0) > 10


def _each_group(painter: PlotPainter, fit: Fit, x: Array) -> Iterator[tuple[Predictors, str]]:
    """Yield the predictors that put x on each group's curve, with that curve's colour."""
    if not fit.data.groups:
        yield (x,), painter.style.likelihood
    for group in range(len(fit.data.groups)):
        yield (x, np.full(len(x), float(group))), series.look(group, painter.style).colour


def draw_bands(painter: PlotPainter, analysis: Analysis, fit: Fit) -> None:
    display = analysis.display
    if not (display.confidence_band or display.prediction_band) or not analysis.one_predictor:
        return
    from likeline.stats.inference import intervals

    x = painter.x.across(60)
    for at, colour in _each_group(painter, fit, x):
        bands = intervals.bands(fit, at, analysis.pages.level)
        for shown, band, alpha in (
            (display.prediction_band, bands.prediction, 0.09),
            (display.confidence_band, bands.confidence, 0.2),
        ):
            if shown and band is not None:
                painter.band(*painter.pixels(x, band[0]), painter.y.pixel(band[1]), colour, alpha)


def draw_prediction(painter: PlotPainter, analysis: Analysis, fit: Fit) -> None:
    at = analysis.display.predict_at
    if at is None or len(at) != 1 or not analysis.one_predictor:
        return
    if not painter.x.shows(x := painter.x.pixel(float(at[0]))):
        return
    from likeline.stats.inference import intervals

    painter.vertical(x, painter.style.likelihood, 1, 0.5, "dotted")
    for place, colour in _each_group(painter, fit, np.array(at)):
        bands = intervals.bands(fit, place, analysis.pages.level)
        for band, width in ((bands.prediction, 2), (bands.confidence, 6)):
            if band is not None:
                painter.sticks(
                    np.array([x]), painter.y.pixel(band[0]), painter.y.pixel(band[1]), colour, width
                )
        y = painter.y.pixel(float(bands.fit[0]))
        painter.mark(x, y, colour, 6, "square")
        painter.label(x, y, f"predicts {number(float(bands.fit[0]))}", colour, AROUND)


def unweighted_ghost(analysis: Analysis) -> FittedCurve | None:
    """Return the fit that ignores the error bars, if it is to be drawn."""
    shown = analysis.display.unweighted_fit and analysis.shown_fit and analysis.one_predictor
    return sweeps.unweighted_fit(analysis) if shown else None


def draw_fits(
    painter: PlotPainter, analysis: Analysis, reveal: Reveal | None, *, strong: bool = False
) -> None:
    if ghost := unweighted_ghost(analysis):
        painter.curve(*trace(painter, ghost), painter.style.least_squares, 3.0, 0.85, dash="dotted")
    if analysis.shown_fit and analysis.shown_fit.data.groups and analysis.one_predictor:
        _draw_groups(painter, analysis.shown_fit)
    elif analysis.shown_fit:
        _draw_both_routes(painter, analysis, analysis.shown_fit, reveal, strong)
    for place, _, curve in pins.drawable(analysis):
        colour, dash = pin_look(place, painter.style)
        painter.curve(*trace(painter, curve), colour, 1.8, dash=dash)


def _draw_groups(painter: PlotPainter, fit: Fit) -> None:
    """Draw each group's curve in its own colour, over those of least squares where they differ."""
    style = painter.style
    if fit.least_squares and not (style.plain or sweeps.one_optimum(fit)):
        painter.curve(*trace(painter, fit.least_squares), style.least_squares, 1.6)
    for group, member in enumerate(fit.best.members()):
        colour, _, dash = series.look(group, style)
        painter.curve(*trace(painter, member), colour, 1.8 if style.plain else 2.8, dash=dash)


def _draw_both_routes(
    painter: PlotPainter, analysis: Analysis, fit: Fit, reveal: Reveal | None, strong: bool
) -> None:
    style = painter.style
    if not analysis.one_predictor:
        diagonal = painter.x.across(2 if painter.x.log == painter.y.log else 80)
        solid = dashed = painter.pixels(diagonal, diagonal)
    elif reveal and len(reveal.origin.theta) == len(fit.best.theta):
        solid = dashed = trace(
            painter,
            fit.best.with_theta(reveal.origin.theta + reveal.share * (fit.best.theta - reveal.origin.theta)),
        )
    elif routes_look_alike(fit):
        solid = dashed = trace(painter, fit.best)
    else:
        dashed = trace(painter, likeliest_route(fit))
        solid = trace(painter, fit.least_squares) if fit.least_squares else (dashed[0][:0], dashed[1][:0])
    if style.plain:
        painter.curve(*dashed, style.likelihood, 1.8)
        return
    if strong:
        painter.curve(*dashed, style.glow, 12, 0.55)
    if analysis.one_predictor or fit.routes_coincide:
        painter.curve(*solid, style.least_squares, 3.6 if sweeps.one_optimum(fit) else 2.6)
    if not analysis.document.squares_only:
        painter.curve(*dashed, style.likelihood, 3.6, dash="dashed")


def handle_places(line: FittedCurve, x: AxisScale, y: AxisScale) -> Array:
    """The x of each handle, spread over the stretch of my line that is in view."""
    count = handles.handle_count(line)
    pixels = x.start + np.linspace(0, x.length, 101)
    with np.errstate(all="ignore"):
        seen = pixels[y.shows(y.pixel(line((x.value(pixels),))), -6)]
    left, right = (seen[0], seen[-1]) if len(seen) > 5 and count <= 2 else (x.start, x.end)
    shares = np.linspace(0.13, 0.87, count) if count != 1 else np.array([0.8])
    values: Array = x.value(left + shares * (right - left))
    return values


def handle_pixels(line: FittedCurve, at: Array, x: AxisScale, y: AxisScale) -> tuple[Array, Array]:
    """A handle that would be out of sight waits at the edge, so my line can always be fetched back."""
    with np.errstate(all="ignore"):
        return x.pixel(at), np.clip(y.pixel(line((at,))), y.end + 6, y.start - 6)


def draw_my_line(painter: PlotPainter, line: FittedCurve, at: Array) -> None:
    painter.curve(*trace(painter, line), painter.style.mine, 3.0)
    if not painter.style.for_print:
        x, y = handle_pixels(line, at, painter.x, painter.y)
        painter.marks(x, y, painter.style.mine, 10.5)
        painter.marks(x, y, painter.style.paper, 3.4)


def with_brief_names(text: str, sample: Dataset) -> str:
    """Long column names lose their middles, so that an equation leaves room for the plot."""
    for name in sorted(map(one_line, (*sample.x_names, sample.y_name)), key=len, reverse=True):
        if len(name) > 36:
            text = text.replace(name, f"{name[:22]}…{name[-10:]}")
    return text


def keys(analysis: Analysis, style: Style, detailed: bool) -> list[Key]:
    """The legend. In detail it carries the numbers, for when the side panel is not there to show them."""
    fit, found, squares = analysis.shown_fit, [], sweeps.sse_name(analysis)

    def key(name: str, line: FittedCurve, scores: str, colour: str, dash: Dash = "solid") -> Key:
        if not detailed:
            return Key(name, colour, dash)
        return Key(
            f"{name}:  {scores}", colour, dash, own_line=True, aside=equation(line, analysis.points.symbols)
        )

    if analysis.points.data.groups:
        found += series.keys(analysis.points.data, style, fitted=bool(fit) and analysis.one_predictor)
    if by_group := bool(analysis.points.data.groups) and (analysis.one_predictor or style.plain):
        if fit and fit.least_squares and not (style.plain or sweeps.one_optimum(fit)):
            found.append(Key("Least squares", style.least_squares))
    elif style.plain:
        found += [Key("Data", style.data, shape="disc")] * (analysis.display.replicates == "points")
        found += [Key("Fit", style.likelihood)] * bool(fit)
    elif fit and fit.least_squares and (analysis.one_predictor or fit.routes_coincide):
        found.append(
            key(
                sweeps.route_name(fit),
                fit.least_squares,
                f"{squares} {number(sweeps.least_sse(fit))}",
                style.least_squares,
            )
        )
    if fit and not (by_group or style.plain or analysis.document.squares_only):
        verdict = f"  = same {'line' if fit.curve.straight else 'curve'}" * sweeps.one_optimum(fit)
        found.append(
            key(
                best_name(fit),
                fit.best,
                f"ℓ {number(fit.log_likelihood)}{verdict}",
                style.likelihood,
                "dashed",
            )
        )
    if ghost := unweighted_ghost(analysis):
        found.append(key("Unweighted", ghost, "every point counts alike", style.least_squares, "dotted"))
    if analysis.my_line:
        sse, level = analysis.subject_scores or (None, None)
        found.append(
            key(
                "My line",
                analysis.my_line,
                f"{squares} {number(sse)}" + f"   ℓ {number(level)}" * (not analysis.document.squares_only),
                style.mine,
            )
        )
    found += [Key(pin.label, *pin_look(place, style)) for place, pin, _ in pins.drawable(analysis)]
    if fit and analysis.one_predictor and fit.error_root is not None:
        if fit.log_evidence is not None and analysis.display.posterior_lines:
            found.append(Key(f"Drawn from the {'posterior' if fit.n else 'prior'}", style.prior))
        if analysis.display.confidence_band or analysis.display.prediction_band:
            from likeline.analysis.uncertainty import level_text
        if analysis.display.confidence_band:
            found.append(
                Key(
                    f"{level_text(analysis)} {'credible' if fit.model.prior else 'confidence'} band",
                    style.likelihood,
                    fill=0.3,
                )
            )
        if analysis.display.prediction_band and not fit.noise.discrete:
            found.append(Key(f"{level_text(analysis)} prediction band", style.likelihood, fill=0.12))
    if len(analysis.points.excluded.rows):
        found.append(
            Key(
                "Excluded" if analysis.points.variables.fit_range == (None, None) else "Not fitted",
                style.muted,
                shape="ring",
            )
        )
    if len(analysis.points.altered):
        found.append(Key("Altered by hand", style.warning, shape="diamond"))
    return found
