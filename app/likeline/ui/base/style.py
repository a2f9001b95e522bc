"""Colours and sizes. One colour has one meaning everywhere; the hues are Okabe and Ito's."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache

from PySide6.QtGui import QColor, QFont, QFontMetricsF, QGuiApplication

BASE_PIXELS = 13
_ZEROS = str.maketrans("123456789", "0" * 9)


@dataclass(frozen=True)
class Style:
    dark: bool
    paper: str  # behind plots
    panel: str  # behind controls
    rule: str
    grid: str
    foreground: str
    muted: str
    data: str
    least_squares: str = "#E69F00"
    likelihood: str = "#0072B2"
    mine: str = "#B95C9B"
    truth: str = "#009E73"  # also things that went well
    warning: str = "#D55E00"
    glow: str = "#F0E442"
    scale: float = 1.0  # of type and marks
    weight: float = 1.0  # of lines, on top of the scale
    for_print: bool = False  # vector shapes only: nothing cached, animated or left to a worker
    plain: bool = False  # a result to hand in: one curve, and no teaching marks

    def scaled(self, factor: float, weight: float = 1.0) -> "Style":
        return replace(self, scale=self.scale * factor, weight=self.weight * weight)

    def _pixels(self, size: float) -> int:
        """Return the height of type. In print none is smaller than the size that the user asked for."""
        return round(self.em * (max(size, 1.0) if self.for_print else size))

    def font(self, size: float = 1.0, *, bold: bool = False) -> QFont:
        return _font(self._pixels(size), bold, self.for_print)

    def small_font(self, size: float = 1.0, *, bold: bool = False) -> QFont:
        """Return the font of subscripts and superscripts."""
        return _font(round(0.75 * self._pixels(size)), bold, self.for_print)

    def metrics(self, size: float = 1.0, *, bold: bool = False) -> QFontMetricsF:
        return _metrics(self._pixels(size), bold, self.for_print)

    def width(self, text: str, size: float = 1.0, *, bold: bool = False) -> float:
        return _width(self._pixels(size), bold, self.for_print, text)

    def number_width(self, text: str, size: float = 1.0, *, bold: bool = False) -> float:
        """Return `width` for text whose digits change. They are all as wide, so few texts need measuring."""
        return self.width(text.translate(_ZEROS), size, bold=bold)

    @property
    def em(self) -> float:
        return BASE_PIXELS * self.scale

    @property
    def prior(self) -> str:
        """Return the colour of a prior and of lines drawn from it. Green would read as a verdict."""
        return self.tint(self.muted, 0.85)

    def legible(self, colour: str) -> str:
        """A meaning's colour for text, which needs more contrast than a line does."""
        return colour if self.dark else _darkened(colour)

    def tint(self, colour: str, share: float) -> str:
        """The paper with a share of this colour in it."""
        return _mixed(self.paper, colour, share)


def with_hats(text: str) -> str:
    """Some fonts sink a combining hat into a Greek letter; a joiner between them keeps it on top."""
    return text.replace("σ\u0302", "σ\u200d\u0302")


@cache
def _font(pixels: int, bold: bool, for_print: bool) -> QFont:
    family = QGuiApplication.font().family()
    # macOS's own font is private: its name, which starts with a dot, means nothing to another program.
    font = QFont("Helvetica Neue" if for_print and family.startswith(".") else family)
    font.setStyleHint(QFont.StyleHint.SansSerif)
    font.setPixelSize(pixels)
    font.setBold(bold)
    if for_print:  # letters fitted to the screen's pixels are spaced unevenly once enlarged
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        font.setFeature(QFont.Tag("liga"), 0)  # a search of a PDF for “fit” would miss “ﬁt”
    else:
        font.setFeature(QFont.Tag("tnum"), 1)  # digits of one width, so that readouts do not jitter
    return font


@cache
def _metrics(pixels: int, bold: bool, for_print: bool) -> QFontMetricsF:
    return QFontMetricsF(_font(pixels, bold, for_print))


@lru_cache(maxsize=256)
def _width(pixels: int, bold: bool, for_print: bool, text: str) -> float:
    return _metrics(pixels, bold, for_print).horizontalAdvance(text)


@cache
def _darkened(colour: str) -> str:
    shade = QColor(colour)
    while 0.3 * shade.redF() + 0.59 * shade.greenF() + 0.11 * shade.blueF() > 0.46:
        shade = shade.darker(105)
    return shade.name()


@cache
def _mixed(base: str, colour: str, share: float) -> str:
    one, other = QColor(base), QColor(colour)
    channels = [(one.red(), other.red()), (one.green(), other.green()), (one.blue(), other.blue())]
    return QColor(*(round(a + (b - a) * share) for a, b in channels)).name()


LIGHT = Style(False, "#FFFFFF", "#F4F5F7", "#D5D9E0", "#ECEEF2", "#1B2028", "#5B6472", "#2F3742")
DARK = Style(
    *(True, "#15181E", "#1E222A", "#3A414D", "#242932", "#E9ECF1", "#A0A9B8", "#DDE2EA"),
    likelihood="#56B4E9",
    mine="#DE8FBE",
    truth="#2CC49B",
    warning="#F08A4B",
)
CONTRAST = Style(
    *(True, "#000000", "#000000", "#FFFFFF", "#3C3C3C", "#FFFFFF", "#F0F0F0", "#FFFFFF"),
    least_squares="#FFB81F",
    likelihood="#6FCBFF",
    mine="#FF9FD6",
    truth="#3BE8B8",
    warning="#FF9A5C",
    weight=1.3,
)
LIGHT_CONTRAST = Style(
    *(False, "#FFFFFF", "#FFFFFF", "#000000", "#C8C8C8", "#000000", "#101010", "#000000"),
    least_squares="#9A5B00",
    likelihood="#005A8F",
    mine="#8F2F70",
    truth="#006B4E",
    warning="#A84300",
    weight=1.3,
)
PRINT = replace(LIGHT, for_print=True, rule="#707886")
PLAIN_PRINT = replace(PRINT, plain=True, grid="#F3F4F6", muted=LIGHT.foreground)
