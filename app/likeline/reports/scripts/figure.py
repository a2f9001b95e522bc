"""The part of a script that draws the points, the curve and the residuals."""

from likeline.analysis.analysis import Analysis
from likeline.reports.labels import drawn
from likeline.reports.scripts.snippets import Code
from likeline.reports.scripts.writer import Writer
from likeline.text.escaping import string_literal
from likeline.text.labels import unmarked

_FIGURE = Code(
    """import matplotlib.pyplot as plt

plt.rcParams["text.parse_math"] = False
figure, (above, below) = plt.subplots(2, sharex=True, height_ratios=[3, 1], layout="constrained")
across, residual = §across, y - mean_at(p)
grid = np.§spacing
§series§x_bars
above.set(title=§title, ylabel=§y_label§scales)
below.errorbar(across, residual, §bars, fmt="ko", markersize=§size)
below.axhline(0, linewidth=1)
below.set(xlabel=§x_label, ylabel="Residual")
figure.savefig(§file, dpi=200)
plt.show()""",
    """across <- §across
residual <- y - mean_at(p)
with_bars <- function(v, bars, ...) {
  plot(across, v, ylim = range(v - bars, v + bars, finite = TRUE), §marks, cex = §size / 4, ...)
  segments(across, v - bars, across, v + bars)
}
draw <- function() {
  layout(1:2, heights = c(2, 1))
  par(mar = c(0.5, 4.5, 3, 1))
  with_bars(y, §bars, log = "§scales", xaxt = "n", ylab = §y_label, main = §title)
  grid <- §spacing
  §series§x_bars
  par(mar = c(4.5, 4.5, 0.5, 1))
  with_bars(residual, §bars, log = "§x_scale", xlab = §x_label, ylab = "Residual")
  abline(h = 0, col = "#0072B2")
}
png(§file, 16, 14, "cm", pointsize = 10, res = 200)
draw()
invisible(dev.off())
if (interactive()) draw()""",
)
_ONE_SERIES = Code(
    'above.errorbar(across, y, §bars, fmt="ko", markersize=§size)\nabove.plot(grid, §curve, zorder=3)',
    'lines(grid, §curve, col = "#0072B2", lwd = 2)',
)
_GROUPS = Code(
    """for code, label in enumerate([§labels]):
    own, marker, colour = group == code, "os^vD"[code % 5], f"C{code}"
    above.errorbar(across[own], y[own], §own_bars, fmt=marker, color=colour, markersize=§size, label=label)
    above.plot(grid, §curve, color=colour, zorder=3)
above.legend()""",
    """labels <- c(§labels)
  codes <- seq_along(labels) - 1
  for (code in codes) lines(grid, §curve, col = code + 2, lwd = 2)
  legend("topleft", labels, col = codes + 2, pch = 15 + codes %% 4, bty = "n")""",
)
_X_BARS = Code(
    '\nabove.hlines(y, x - x_error, x + x_error, color="k")',
    "\n  segments(x - x_error, y, x + x_error, y)",
)
_SPACINGS = {
    False: Code(
        "linspace(across.min(), across.max(), 500)", "seq(min(across), max(across), length.out = 500)"
    ),
    True: Code(
        "geomspace(across[across > 0].min(), across.max(), 500)",
        "exp(seq(log(min(across[across > 0])), log(max(across)), length.out = 500))",
    ),
}


def write_figure(out: Writer, analysis: Analysis, file: str) -> None:
    """Add the lines that save the figure as this file, and show it where there is a screen."""
    data, display, one = analysis.points.data, analysis.display, analysis.one_predictor
    if not len(data):
        return
    bars = analysis.points.variables.has_error_bars and data.y_error is not None
    lowest = float((data.y - data.y_error if bars and data.y_error is not None else data.y).min())
    log_x, log_y = display.log_x and one and bool(data.x[0].max() > 0), display.log_y and lowest > 0
    labels = {
        role: string_literal(unmarked(drawn(analysis, role))) for role in ("title", "x_label", "y_label")
    }
    out.remark("The figure")
    series = out.code(
        _GROUPS if data.groups else _ONE_SERIES,
        labels=", ".join(map(string_literal, data.groups)),
        curve=f"curve_at(p, grid{', code' * bool(data.groups)})" if one else "grid",
        bars="y_error" if bars else "None",
        own_bars="y_error[own]" if bars else "None",
        size=4 if len(data) <= 300 else 1,
    )
    out.add(
        _FIGURE,
        **labels,
        series=series,
        x_bars=out.code(_X_BARS) * (data.x_error is not None),
        marks="pch = 15 + group %% 4, col = group + 2" if data.groups else "pch = 16",
        across="x" if one else "mean_at(p)",
        bars="y_error" if bars else out.code(Code("None", "0")),
        size=4 if len(data) <= 300 else 1,
        spacing=out.code(_SPACINGS[log_x]),
        scales=out.code(Code(', xscale="log"' * log_x + ', yscale="log"' * log_y, "x" * log_x + "y" * log_y)),
        x_scale="x" * log_x,
        file=string_literal(file),
    )
