"""Uses every part that is imported late, so that one missing from an installed app fails its build.

`likeline --smoke-test FOLDER` runs it in the frozen app; running this file, in any other.
It needs a display, writes only into FOLDER, and creates FOLDER/passed at the end.
"""

import io
import json
import math
import os
import sys
import traceback
import zipfile
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from typing import Any

import likeline
from likeline.cli.main import main

INTERCEPT, SLOPE = 2.0, 0.5
# Each x has a point above the line, one on it and one below, so every symmetric loss finds the line.
_POINTS = [(x, INTERCEPT + SLOPE * x + step) for x in range(1, 11) for step in (-0.25, 0.0, 0.25)]
_SOLVERS = (
    *("--noise=gaussian", "--noise=laplace", "--noise=quantile:0.5", "--noise=huber", "--noise=student-t:4"),
    *("--model=a + b*x", "--prior=ridge:1e-9", "--prior=lasso:1e-9", "--sigma=0.2"),
)
_SIGNATURES = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}
_NETWORK_EVENTS = ("socket.connect", "socket.bind", "socket.sendto", "socket.getaddrinfo")


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise AssertionError(otherwise)


def _command(*arguments: object) -> str:
    with redirect_stdout(io.StringIO()) as printed:
        expect(main(["fit", *map(str, arguments)]) == 0, f"fit {arguments} failed")
    return printed.getvalue()


def _expect_fit(*arguments: object, estimates: tuple[float, ...] = (INTERCEPT, SLOPE)) -> Any:
    report = json.loads(_command(*arguments, "--json"))
    found = [parameter["estimate"] for parameter in report["parameters"]]
    expect(all(abs(a - b) < 1e-5 for a, b in zip(found, estimates, strict=True)), f"{arguments} gave {found}")
    return report


def _write_table(path: Path, points: list[Any], header: str = "x,y", encoding: str = "utf-8") -> Path:
    path.write_text("\n".join([header, *(f"{x},{y}" for x, y in points), ""]), encoding=encoding)
    return path


def _write_workbook(path: Path) -> Path:
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
    rows = "".join(f"<table:table-row>{cell.format(x)}{cell.format(y)}</table:table-row>" for x, y in _POINTS)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet", zipfile.ZIP_STORED)
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr(
            "content.xml", f'<office:body><table:table table:name="One">{rows}</table:table></office:body>'
        )
    return path


def _import_everything() -> None:
    for module in walk_packages(likeline.__path__, "likeline."):
        if module.name != "likeline.__main__":
            import_module(module.name)


def _use_the_command(folder: Path, small: Path, large: Path) -> None:
    for option in _SOLVERS:
        _expect_fit(small, option)
    _expect_fit(small, "--prior=normal:1e6,1e6", "--sigma=0.2")
    _expect_fit(small, "--model=poly:2", estimates=(INTERCEPT, SLOPE, 0.0))
    _expect_fit(small, "--model=a + b*x + c*erf(x)", estimates=(INTERCEPT, SLOPE, 0.0))
    _expect_fit(small, "--noise=laplace", "--model=a + exp(b)*x", estimates=(INTERCEPT, math.log(SLOPE)))
    counts = _write_table(folder / "counts.csv", [(0, 1), (1, 2), (2, 4), (3, 8)])
    _expect_fit(counts, "--noise=poisson", estimates=(0.0, math.log(2)))
    passes = _write_table(folder / "passes.csv", [(0, 0), (0, 1), (1, 0), (1, 1), (1, 1)])
    _expect_fit(passes, "--noise=bernoulli", estimates=(0.0, math.log(2)))
    for options in (
        ("--uncertainty=x=1e-6", "--uncertainty=y=0.2"),
        ("--sigma-power=0",),
        ("--bound=slope=0:1", "--range=1:9", "--column=z=2*y"),
    ):
        _expect_fit(small, *options)
    report = _expect_fit(small, "--derive=twice=2*slope", "--invert=4")
    found = report["derived"]["twice"]["estimate"], report["inverse"]["x"]
    expect(math.dist(found, (2 * SLOPE, 4)) < 1e-9, f"what follows the fit came out as {found}")
    expect(_command(small, small, "--csv").count("\n") == 3, "two files did not give two rows")
    expect("slope" in _command(small, "--points", "--profile", "--predict=3"), "the report names no slope")

    _expect_fit(_write_workbook(folder / "book.ods"))
    _expect_fit(large)
    expect("pandas" in sys.modules, "the large table was too small to need pandas")
    for encoding in ("cp1252", "utf-16"):
        report = _expect_fit(_write_table(folder / f"{encoding}.csv", _POINTS, "durée,côté", encoding))
        expect(report["y"] == "côté", f"{encoding} was read as {report['y']}")
    report = _expect_fit(
        _write_table(folder / "cp1251.csv", _POINTS, "час,путь", "cp1251"), "--encoding=cp1251"
    )
    expect(report["y"] == "путь", f"cp1251 was read as {report['y']}")
    days = [(f"1970-01-{x + 1:02}", y) for x, y in _POINTS]
    _expect_fit(_write_table(folder / "dates.csv", days * 100))

    for suffix, signature in _SIGNATURES.items():
        _command(small, "--figure", figure := folder / f"figure.{suffix}")
        content = figure.read_bytes()
        expect(content.startswith(signature) and len(content) > 3000, f"{figure.name} is not a figure")


def run(folder: Path) -> int:
    folder = folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["LIKELINE_HOME"] = str(folder / "home")
    sys.addaudithook(
        lambda event, _: expect(event not in _NETWORK_EVENTS, f"the app used the network: {event}")
    )
    try:
        from likeline.ui.shell.application import start_qt

        start_qt()  # on the real display, before --figure chooses to do without
        small = _write_table(folder / "small таблица.csv", _POINTS)
        large = _write_table(folder / "large.csv", _POINTS * 2000)
        _use_the_command(folder, small, large)
        from smoke_window import use_the_window

        use_the_window(folder, large, (INTERCEPT, SLOPE))
        _import_everything()
    except Exception:
        # A program with no console would otherwise wait behind an error box.
        (folder / "failed.txt").write_text(traceback.format_exc(), encoding="utf-8")
        traceback.print_exc()
        return 1
    (folder / "passed").touch()
    return 0


if __name__ == "__main__":
    sys.exit(run(Path(sys.argv[1])))
