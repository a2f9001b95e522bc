"""The baseline: the same four views, built the way pyqtgraph's own examples suggest."""

import numpy as np
import pyqtgraph as pg


class StockWindow(pg.GraphicsLayoutWidget):
    """np.polyfit, scatter items, two curves, an image with six isocurves; auto-range and grids on."""

    def __init__(self, x, y):
        super().__init__()
        self.x, self.y = np.array(x), np.array(y)
        data, curves = self.addPlot(0, 0), self.addPlot(0, 1)
        residuals, surface = self.addPlot(1, 0), self.addPlot(1, 1)
        for plot in (data, curves, residuals, surface):
            plot.showGrid(x=True, y=True)
        self.points, self.residuals = pg.ScatterPlotItem(size=10), pg.ScatterPlotItem(size=8)
        data.addItem(self.points)
        residuals.addItem(self.residuals)
        self.line, self.sse, self.likelihood = (
            plot.plot(pen=pg.mkPen(colour, width=2), antialias=True)
            for plot, colour in ((data, "y"), (curves, "y"), (curves, "c"))
        )
        self.image = pg.ImageItem()
        surface.addItem(self.image)
        self.contours = [pg.IsocurveItem() for _ in range(6)]
        for contour in self.contours:
            contour.setParentItem(self.image)

    def mouseMoveEvent(self, event):
        x, y, n = self.x, self.y, len(self.x)
        y[0] = event.position().y() / 100
        slope, intercept = np.polyfit(x, y, 1)
        residuals = y - intercept - slope * x
        self.points.setData(x, y)
        self.residuals.setData(x, residuals)
        ends = np.array([x.min(), x.max()])
        self.line.setData(ends, intercept + slope * ends)
        a, b = np.linspace(-3, 3, 100)[:, None], np.linspace(-0.6, 0.6, 100)
        sse = residuals @ residuals + n * a * a + 2 * a * b * x.sum() + b * b * (x @ x)
        levels = -n / 2 * (np.log(2 * np.pi * sse / n) + 1)
        self.sse.setData(slope + b, sse[50])
        self.likelihood.setData(slope + b, levels[50])
        self.image.setImage(levels)
        for contour, drop in zip(self.contours, (1, 2, 4, 8, 14, 22), strict=True):
            contour.setData(levels, levels.max() - drop * n / 30)
