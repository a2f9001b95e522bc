"""Everything on the left of the window. A new control is a Row in a file of its own, and one name here."""

from dataclasses import dataclass

from likeline.ui.controls.curve.choice import CurveControl
from likeline.ui.controls.curve.parameters import ParametersControl
from likeline.ui.controls.curve.peaks import PeaksControl
from likeline.ui.controls.curve.prior import PriorControl, PriorStrengthControl
from likeline.ui.controls.curve.sharing import SharingControl
from likeline.ui.controls.data.columns import ColumnsControl, PredictorsControl
from likeline.ui.controls.data.computed import ComputedControl
from likeline.ui.controls.data.error_bars import ErrorBarsControl
from likeline.ui.controls.data.groups import GroupsControl, NumberedGroupsControl
from likeline.ui.controls.data.repeats import CategoriesControl, ReplicatesControl
from likeline.ui.controls.data.row_choice import FilterControl, RangeControl
from likeline.ui.controls.data.transforms import TransformsControl
from likeline.ui.controls.data.x_errors import XErrorsControl
from likeline.ui.controls.model_check import ModelCheck
from likeline.ui.controls.noise.choice import NoiseControl
from likeline.ui.controls.noise.growth import GrowthControl
from likeline.ui.controls.noise.neighbours import NeighboursControl
from likeline.ui.controls.noise.scale import ScaleControl
from likeline.ui.controls.noise.trials import TrialsControl
from likeline.ui.controls.rows import Row


@dataclass(frozen=True)
class SectionSpec:
    name: str
    title: str
    hint: str  # what unfolding it offers
    always: tuple[type[Row], ...]
    unfolded: tuple[type[Row], ...]
    set_apart: tuple[type[Row], ...] = ()  # each begins a group of related rows


SECTIONS = (
    SectionSpec(
        "data",
        "Data",
        "error bars, compute, range",
        always=(ColumnsControl, GroupsControl),
        unfolded=(
            ErrorBarsControl,
            XErrorsControl,
            ComputedControl,
            TransformsControl,
            RangeControl,
            FilterControl,
            NumberedGroupsControl,
            ReplicatesControl,
            PredictorsControl,
            CategoriesControl,
        ),
        set_apart=(ErrorBarsControl, ComputedControl, RangeControl, PredictorsControl),
    ),
    SectionSpec(
        "curve",
        "Curve",
        "hold, bounds, prior",
        always=(CurveControl, PeaksControl, SharingControl, PriorStrengthControl),
        unfolded=(
            ParametersControl,
            PriorControl,
        ),
    ),
    SectionSpec(
        "noise",
        "Noise",
        "growing, shared",
        always=(NoiseControl, TrialsControl, ScaleControl),
        unfolded=(GrowthControl, NeighboursControl),
    ),
)

# Under the sections, straight after the line that says whether the two routes agree.
VERDICTS: tuple[type[Row], ...] = (ModelCheck,)

CONTROLS = {kind.name: kind for section in SECTIONS for kind in (*section.always, *section.unfolded)}
