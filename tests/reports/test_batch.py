import csv
import math

import pytest

from likeline.analysis.analysis import analyse
from likeline.reports.batch import FileFit, as_document, batch_csv, file_fit, numbers_in_names
from likeline.storage.format import decode, encode
from tests.reports.cases import HOSTILE, analysed


@pytest.mark.parametrize(
    ("names", "numbers"),
    [
        ("T5.csv T20.csv", [[5, 20]]),
        ("run-1.csv run-2.csv", [[1, 2]]),
        ("T-5.csv T10.csv", [[-5, 10]]),
        ("T_-5.csv T_-10.csv", [[-5, -10]]),
        ("-5C.txt 5C.txt", [[-5, 5]]),
        ("0.5mM.csv 1,5mM.csv 2p5mM.csv 10mM.csv", [[0.5, 1.5, 2.5, 10]]),
        ("2024-03-01_pH7_25C.dat 2024-03-01_pH8_30C.dat", [[7, 8], [25, 30]]),
        ("a1.csv a2.csv blank.csv", [[1, 2, math.nan]]),
        ("a.mp3 b.mp4", []),
    ],
)
def test_the_numbers_that_vary_among_names(names, numbers):
    assert numbers_in_names(names.split()) == [pytest.approx(one, nan_ok=True) for one in numbers]


def test_a_parameter_never_hides_a_column_of_the_same_name():
    analysis = analysed(curve="n + scale*x")
    (row,) = csv.DictReader(batch_csv([file_fit("a.csv", analysis)]).splitlines())
    assert [float(row["n_estimate"]), float(row["scale_estimate"])] == analysis.fit.parameters.tolist()
    assert (row["n"], float(row["scale"])) == ("30", analysis.fit.scale)


def test_file_names_stay_text():
    fits = [FileFit(name, "=no fit") for name in (*HOSTILE, "+1", "@a", "-2+3")]
    rows = list(csv.reader(batch_csv(fits).splitlines()))[1:]
    assert len(rows) == len(fits) and {len(row) for row in rows} == {3}
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row)


@pytest.mark.parametrize("setup", [{}, {"prior": "lasso:1"}, {"held": (("slope", 2.0),)}])
def test_the_estimates_can_be_fitted_and_saved_with_or_without_errors(setup):
    fits = [file_fit(name, analysed(n, **setup)) for name, n in zip("abcd", (20, 30, 40, 50), strict=True)]
    document = decode(encode(as_document([*fits, FileFit("e", "no rows")], "All")))
    assert analyse(document).fit.data.x[0].tolist() == [1, 2, 3, 4]
