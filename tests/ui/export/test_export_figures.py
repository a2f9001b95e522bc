"""What the figure files hold. Poppler's tools are the independent reader of PDFs."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QImage

from likeline.analysis.analysis import analyse
from likeline.document import edits
from likeline.document.document import Display, Document
from likeline.document.figure import FigureSettings
from likeline.document.table import DataTable
from likeline.ui.base.style import PRINT
from likeline.ui.export.figure import REPORT_SIZE, Figure, alone, save_figure, with_residuals
from likeline.ui.export.formats import Size, picture, svg
from likeline.ui.plots.likelihood.map_plot import MapPlot
from tests.ui.driver import points
from tests.ui.exported import coloured, needs_poppler, pdf_pixels, pdf_text, pixels, svg_text

pytestmark = pytest.mark.usefixtures("qapp")

X, Y = [1, 2, 3, 4, 5], [2, 4, 5, 4, 5]
PLAIN = Display(residuals="none", bells=False)


@pytest.fixture
def saved(tmp_path):
    def save(document, suffix):
        """With the teaching marks; test_result_figure.py has the figure without."""
        document = edits.with_display(document, figure=FigureSettings(teaching_marks=True))
        save_figure(analyse(document), path := tmp_path / f"figure{suffix}")
        return path

    return save


def scattered(count, display=None):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 10, count)
    return points(x, 2 + 0.5 * x + rng.normal(size=count), display=display)


def test_a_png_has_its_size_and_resolution_and_both_lines_on_white(saved):
    image = QImage(str(saved(points(X, Y), ".png")))
    assert (image.width(), image.height(), round(image.dotsPerMeterX() * 0.0254)) == (1890, 1417, 300)
    assert coloured(pixels(image), "#FFFFFF").mean() > 0.8
    for colour in (PRINT.least_squares, PRINT.likelihood, PRINT.data):
        assert coloured(pixels(image), colour).sum() > 3000


def test_lines_and_marks_keep_their_proportion_to_the_type():
    def share(size):
        document = points(X, Y, display=replace(PLAIN, figure=FigureSettings(teaching_marks=True)))
        with Figure(with_residuals(), analyse(document)) as figure:
            drawn = pixels(picture(figure.drawing(size)))
        return np.array([coloured(drawn, c, 50).mean() for c in (PRINT.least_squares, PRINT.data)])

    small = share(Size(160, 120, 200))
    assert share(Size(160, 120, 600)) == pytest.approx(small, rel=0.25)
    assert (share(Size(160, 120, 200, 13.5)) > 1.3 * small).all()


def test_an_svg_is_shapes_and_text_of_the_right_size(saved):
    path = saved(points(X, Y), ".svg")
    root = ElementTree.parse(path).getroot()
    assert float(root.get("width").removesuffix("mm")) == pytest.approx(160, abs=0.3)
    assert not root.findall(".//{*}image")
    assert "y = (2.20 ± 0.94) + (0.60 ± 0.28)·x" in svg_text(path.read_bytes())


@pytest.mark.skipif(not shutil.which("rsvg-convert"), reason="needs librsvg")
@needs_poppler
@pytest.mark.parametrize("document", [scattered(200), scattered(50_000)], ids=["squares", "cloud"])
def test_other_programs_draw_the_svg_and_the_pdf_as_the_png_looks(saved, document):
    """Overlapping squares once left holes in a PDF, and an SVG once lost its axis names."""

    def coarse(drawn):
        return drawn[:1400, :1880].reshape(35, 40, 47, 40, 3).mean(axis=(1, 3))

    expected = coarse(pixels(QImage(str(saved(document, ".png")))))
    command = ["rsvg-convert", "-w", "1890", "-h", "1417", saved(document, ".svg")]
    from_svg = pixels(QImage.fromData(subprocess.run(command, capture_output=True, check=True).stdout))
    for drawn in (from_svg, pdf_pixels(saved(document, ".pdf"), 1890, 1417)):
        gap = np.abs(coarse(drawn) - expected).max(axis=2)
        assert gap.mean() < 1.5
        assert np.quantile(gap, 0.99) < 16
        assert coloured(drawn[:, :110], PRINT.foreground, 60).sum() > 500


@needs_poppler
def test_a_pdf_of_small_data_has_text_and_no_bitmap(saved):
    path = saved(points(X, Y), ".pdf")
    assert b"/Subtype /Image" not in path.read_bytes()
    assert all(words in pdf_text(path) for words in ("Least squares", "0.60 ± 0.28", "Residual"))


@pytest.mark.parametrize(("suffix", "mark"), [(".svg", b"<image"), (".pdf", b"/Subtype /Image")])
def test_large_data_is_an_embedded_image_in_a_small_file(saved, suffix, mark):
    content = saved(scattered(300_000), suffix).read_bytes()
    assert mark in content
    assert len(content) < 1_500_000


def test_the_map_is_shaded_without_a_bitmap_and_carries_the_equation(qtbot):
    qtbot.addWidget(plot := MapPlot())
    with Figure([alone(plot)], analyse(points(X, Y))) as figure:
        content, drawn = svg(figure.drawing(REPORT_SIZE)), pixels(picture(figure.drawing(REPORT_SIZE)))
    assert b"<image" not in content
    assert "0.60 ± 0.28" in svg_text(content)
    assert coloured(drawn, PRINT.tint(PRINT.likelihood, 0.45), 10).sum() > 2000


def test_timestamps_keep_their_places(saved):
    def centres(x):
        root = ElementTree.parse(saved(points(x, Y, display=PLAIN), ".svg")).getroot()
        return [float(circle.get("cx")) for circle in root.findall(".//{*}circle")]

    assert len(centres(X)) == 10
    assert centres(1.7e12 + np.array(X, float)) == pytest.approx(centres(X), abs=0.05)


def test_every_term_of_a_long_equation_is_printed(saved):
    text = svg_text(saved(edits.set_model(scattered(60), curve="poly:15"), ".svg").read_bytes())
    assert text.count("±") >= 16
    assert "x¹⁵" in text
    assert "…" not in text


def test_altered_and_excluded_points_are_marked_and_named(saved):
    data = replace(points(X, Y).table, measured=True, excluded=np.array([1]))
    moved = data.columns[1].with_values(np.array([3]), np.array([4.5]))
    document = Document(replace(data, columns=(data.columns[0], moved)), display=PLAIN)
    assert re.search("Excluded.*Altered by hand", svg_text(saved(document, ".svg").read_bytes()))
    assert coloured(pixels(QImage(str(saved(document, ".png"))))[300:], PRINT.warning).sum() > 300


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        *((name, name) for name in ("<b>a</b> & c", "=cmd|' /C'!A0", '$x$ "q" \\', "Длина", "]]><!--")),
        ('font-family="x"', 'font-family="x"'),
        ("two\nlines\x01\uffff", "two lines \ufffd"),
        ("long " * 400, "long long"),
    ],
    ids=range(8),
)
def test_a_name_stays_text_and_leaves_room_for_the_plot(saved, name, shown):
    document = Document(DataTable.from_values({name: X, "y": Y}, title=name))
    content = saved(document, ".svg").read_bytes()
    assert shown in svg_text(content)
    heights = [float(dot.get("cy")) for dot in ElementTree.fromstring(content).findall(".//{*}circle")]
    assert np.ptp(heights) > 100


def test_the_figure_is_of_the_best_fit_even_if_the_document_hides_it(saved):
    text = svg_text(
        saved(points(X, Y, display=Display(best_fit=False, show_my_line=True)), ".svg").read_bytes()
    )
    assert "0.60 ± 0.28" in text
    assert "My line" not in text


@pytest.mark.parametrize(("name", "cause"), [("figure.jpg", ".png, .svg or .pdf"), ("no/a.png", "No such")])
def test_a_figure_that_cannot_be_saved_names_the_cause(tmp_path, name, cause):
    with pytest.raises(OSError, match=cause):
        save_figure(analyse(points(X, Y)), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_the_command_draws_a_clean_figure_with_no_display(tmp_path):
    (table := tmp_path / "a.csv").write_text("x,y\n1,2\n2,4\n3,5\n4,4\n5,5\n")
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    command = ["fit", str(table), "--figure", str(tmp_path / "a.png")]
    done = subprocess.run(
        [sys.executable, "-c", "import sys; from likeline.cli.main import main; sys.exit(main())", *command],
        env={name: value for name, value in os.environ.items() if name not in unset},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    drawn = pixels(QImage(str(tmp_path / "a.png")))[:900]
    assert coloured(drawn, PRINT.likelihood).sum() > 3000
    for fill in (PRINT.tint(PRINT.least_squares, 0.2), PRINT.tint(PRINT.likelihood, 0.11)):
        assert coloured(drawn, fill, 2).sum() < 2000


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (points([], []), "Residuals appear here"),
        (points([1, 1, 1], [1, 2, 3]), "Residuals appear here"),
        (points([1, 2], [1, 3]), "slope = 2"),
        (points(X, Y, display=Display(log_x=True, log_y=True)), "±"),
    ],
)
@pytest.mark.parametrize("size", [Size(30, 1200, 36, 36), Size(1200, 30, 2400, 5)])
def test_degenerate_data_and_extreme_shapes_still_draw(document, words, size, qtbot):
    with Figure(with_residuals(), analyse(document)) as figure:
        extreme, usual = (svg(figure.drawing(one)) for one in (size, REPORT_SIZE))
    assert words in svg_text(usual)
    assert svg_text(extreme)
    assert not re.search(rb"\b(nan|inf)\b", extreme + usual)
