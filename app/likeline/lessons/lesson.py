"""What a lesson is made of. These records are also its file format."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from likeline.document.document import Document
from likeline.stats.base.cached import cached_property
from likeline.storage import format

MOST_STEPS = 60
MOST_CHOICES = 4
MOST_WATCHED = 3
MOST_RECAP = 4
MOST_TRIES = 2
SENTENCE_LETTERS = 400
TITLE_LETTERS, CHOICE_LETTERS, FEEDBACK_LETTERS, TEXT_LETTERS = 60, 50, 160, 500

TRACKS = {"school": "School statistics", "lab": "In the lab", "likelihood": "Likelihood"}
CONTROLS = {"curve": "Curve", "noise": "Noise", "scale": "Noise scale"}
LOCKS = {"data": "Data", "model": "Model"}
# What a step can leave to the student, so that changing it is not straying.
FREEDOMS = {
    "points": "Points",
    "curve": "Curve",
    "noise": "Noise",
    "scale": "Noise scale",
    "prior": "Prior",
    "my_line": "My line",
    "experiment": "Pages’ settings",
    "anything": "Anything",
}
# What a step can put out of sight. All but the last are object names of widgets.
PARTS = {
    "tabs": "Tabs",
    "dataPlot": "Data",
    "residualPlot": "Residuals",
    "likelihoodVsSsePlot": "ℓ against SSE",
    "priorMap": "Prior’s map",
    "evidence": "Evidence",
    "sidebar": "Side panel",
    "readouts": "Side panel’s numbers",
    "equations": "Legend’s numbers",
}

Result = TypeVar("Result")
Text = Annotated[str, msgspec.Meta(max_length=TEXT_LETTERS)]
Name = Annotated[str, msgspec.Meta(max_length=200)]
Row = Annotated[int, msgspec.Meta(ge=1)]  # counted from 1
_Few = msgspec.Meta(max_length=100)


class LessonError(Exception):
    """A lesson that cannot be read or played. The message is one line that names the cause."""


def attempted(job: Callable[..., Result], *given: Any) -> Result | LessonError:
    """Return the job's result, or its LessonError: a worker hands back results, and raises the rest."""
    try:
        return job(*given)
    except LessonError as error:
        return error


class LessonTable:
    """Data for scenes to start from, with its own settings. A file holds each once."""

    def __init__(self, document: Document) -> None:
        self.document = document

    @cached_property
    def encoded(self) -> bytes:
        return format.encode(self.document).strip()


class LessonRecord(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Change(LessonRecord, frozen=True):
    """Edits to the document on screen, made in this order. With none, it carries on as it is."""

    data: LessonTable | None = None
    variables: dict[str, Any] = {}
    setup: dict[str, Any] = {}
    scene: dict[str, Any] = {}
    view: dict[str, Any] = {}
    exclude: Annotated[tuple[Row, ...], _Few] = ()
    pin: Name = ""  # the label for the fit as it is by now
    move: Annotated[tuple[tuple[Row, float, float], ...], _Few] = ()
    add: Annotated[tuple[tuple[float, float], ...], _Few] = ()
    my_line: Literal["best"] | Annotated[tuple[float, ...], _Few] | None = None
    optimise: Annotated[int, msgspec.Meta(ge=0, le=1000)] = 0  # so many more steps


class Goal(LessonRecord, frozen=True):
    kind: Name
    name: Name = ""  # of a live value, a curve, a noise or a prior
    number: float = 0.0


class Choice(LessonRecord, frozen=True):
    text: Annotated[str, msgspec.Meta(max_length=CHOICE_LETTERS)]
    feedback: Annotated[str, msgspec.Meta(max_length=FEEDBACK_LETTERS)] = ""
    right: bool = False


class Ask(LessonRecord, frozen=True):
    """A question that is answered with a typed number, a sentence, or my line."""

    kind: Literal["number", "sentence", "line"]
    value: Name = ""  # the right number, as an expression over live values
    tolerance: Annotated[float, msgspec.Meta(ge=0)] = 0.0  # for a line: per cent above the least SSE
    percent: bool = False  # the tolerance is in per cent of the right number
    unit: Annotated[str, msgspec.Meta(max_length=20)] = ""
    hint: Annotated[str, msgspec.Meta(max_length=FEEDBACK_LETTERS)] = ""  # after a wrong try


class Step(LessonRecord, frozen=True):
    start: Change = Change()
    text: Text = ""
    choices: Annotated[tuple[Choice, ...], msgspec.Meta(max_length=MOST_CHOICES)] = ()
    goal: Goal | None = None
    action: Change | None = None  # made for a student who has not reached the goal, or where there is none
    then: Change | None = None  # made for everyone, as the answer appears
    answer: Text = ""
    watch: Annotated[tuple[Name, ...], msgspec.Meta(max_length=MOST_WATCHED)] = ()
    controls: Annotated[tuple[Name, ...], _Few] = ()
    hide: Annotated[tuple[Name, ...], _Few] = ()
    ask: Ask | None = None
    holds: Annotated[tuple[Name, ...], _Few] = ()  # comparisons that must be true for the answer to be shown
    free: Annotated[tuple[Name, ...], _Few] = ()
    lock: Annotated[tuple[Name, ...], _Few] = ()

    @property
    def is_question(self) -> bool:
        return bool(self.choices or self.goal or self.ask)

    @property
    def page_of_answer(self) -> str:
        """The page that comes into view with the answer, if any."""
        pages = (
            change.view.get("panel") for change in (self.then, self.action) if change and not change.data
        )
        return str(next(filter(None, pages), ""))

    @property
    def answer_zooms(self) -> bool:
        """Whether the answer comes with axis ranges of its own."""
        return any(
            {"x_range", "y_range"} & change.view.keys() for change in (self.then, self.action) if change
        )

    @property
    def has_answer(self) -> bool:
        return bool(self.answer or self.is_question or self.action or self.then)

    @property
    def judged(self) -> bool:
        """Where no choice is right, the question only asks for a guess."""
        return any(choice.right for choice in self.choices)


class Lesson(LessonRecord, frozen=True):
    title: Annotated[str, msgspec.Meta(max_length=TITLE_LETTERS)] = ""
    summary: Name = ""
    steps: Annotated[tuple[Step, ...], msgspec.Meta(max_length=MOST_STEPS)] = ()
    recap: Annotated[tuple[Name, ...], msgspec.Meta(max_length=MOST_RECAP)] = ()
    track: Literal["", "school", "lab", "likelihood"] = ""
    level: Annotated[str, msgspec.Meta(max_length=TITLE_LETTERS)] = ""
    minutes: Annotated[int, msgspec.Meta(ge=0, le=600)] = 0
    after: Annotated[tuple[Name, ...], msgspec.Meta(max_length=5)] = ()  # titles of lessons to take first
    personal: bool = False  # each student gets y values of their own
