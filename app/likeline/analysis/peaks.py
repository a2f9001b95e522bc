"""The peaks of a fit one by one, and the edits that add and remove them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.document import edits
from likeline.document.document import Document
from likeline.document.model_spec import ModelSpec, renamed_parameters
from likeline.stats.base.failure import Failure
from likeline.stats.curves.grouped import in_group
from likeline.stats.model.fitted_curve import FittedCurve

if TYPE_CHECKING:
    from likeline.stats.curves.peaks import Peaks

_OF_PEAK = re.compile(r"(height|centre|width)(\d)(\[.*\])?", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Component:
    number: int  # from 1
    group: int
    centre: float
    curve: FittedCurve  # this peak alone, on the baseline
    baseline: FittedCurve


def peaks_of(document: Document) -> "Peaks | None":
    """Return the document's curve, if it is a sum of peaks."""
    if not document.model.curve.spec.startswith("peaks:"):
        return None
    from likeline.stats.curves.peaks import Peaks  # not at launch: it loads the formula language

    return document.model.curve if isinstance(document.model.curve, Peaks) else None


@part(Cost.CHEAP)
def components(analysis: Analysis) -> tuple[Component, ...]:
    """Return each fitted peak of each group; none for any other curve."""
    fit, curve = analysis.fit, peaks_of(analysis.document)
    if fit is None or curve is None or isinstance(whole := curve.bind(fit.data.pooled(), {}), Failure):
        return ()
    values, found = fit.estimates | fit.model.fixed, []
    for group, label in enumerate(fit.data.groups or ("",)):
        theta = np.array([values.get(in_group(name, label), values.get(name)) for name in whole.names])
        flat = np.where([name.startswith("height") for name in whole.names], 0.0, theta)
        for number in range(1, curve.count + 1):
            alone = np.where([name == f"height{number}" for name in whole.names], theta, flat)
            centre = float(theta[whole.names.index(f"centre{number}")])
            found.append(
                Component(number, group, centre, FittedCurve(whole, alone), FittedCurve(whole, flat))
            )
    return tuple(found)


def with_peaks(
    document: Document,
    kept: Mapping[int, int],
    count: int,
    *,
    lorentzian: bool | None = None,
    sloping: bool | None = None,
) -> Document:
    """Return the document with `count` peaks. `kept` renumbers those whose settings stay."""
    from likeline.stats.curves.peaks import peaks

    model, old = document.model, peaks_of(document)
    assert old is not None
    curve = peaks(
        count,
        old.lorentzian if lorentzian is None else lorentzian,
        old.sloping if sloping is None else sloping,
    )

    def renamed(name: str) -> str:
        if match := _OF_PEAK.fullmatch(name):
            return f"{match[1]}{kept[int(match[2])]}{match[3] or ''}" if int(match[2]) in kept else ""
        return name if name.partition("[")[0] in curve.parameter_names else ""

    return edits.set_model(document, **renamed_parameters(model, renamed) | ModelSpec(curve=curve.spec))


def _numbered(numbers: list[int]) -> dict[int, int]:
    return {old: new for new, old in enumerate(numbers, 1)}


def placed(document: Document) -> list[int]:
    """Return the numbers of the peaks whose centres the user has started, held or bounded."""
    names = (_OF_PEAK.fullmatch(one.name) for one in document.model.parameters)
    return sorted({int(match[2]) for match in names if match and match[1] == "centre"})


def add_peak(document: Document, centre: float) -> Document:
    """Return the document with the peaks that the user has placed, and one more that starts here."""
    kept = _numbered(placed(document))
    document = with_peaks(document, kept, len(kept) + 1)
    starts = document.model.starts | {f"centre{len(kept) + 1}": centre}
    return edits.set_model(document, starts=tuple(starts.items()))


def remove_peak(document: Document, number: int) -> Document:
    """Return the document without this peak. The last one stays, but is free to be found anywhere."""
    curve = peaks_of(document)
    assert curve is not None
    kept = _numbered([other for other in range(1, curve.count + 1) if other != number])
    return with_peaks(document, kept, max(len(kept), 1))
