"""Every bundled lesson played rightly, wrongly and astray. No statement may be shown that is not true."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import pytest
from scipy import stats

from likeline.analysis.analysis import analyse as fit_afresh
from likeline.analysis.analysis import draft_analysis
from likeline.analysis.exploring import sampling
from likeline.document import edits
from likeline.document.table import as_rows
from likeline.lessons.course import BUNDLED, bundled
from likeline.lessons.lesson import Ask, Change, Choice, Goal, Lesson, LessonError, LessonTable, Step
from likeline.lessons.playback import UNTRUE, Playback, ready
from likeline.lessons.worked import worked_steps
from likeline.storage import examples


@lru_cache(maxsize=4)
def analyse(document):
    return fit_afresh(document)


def on_screen(playing, document):
    """A scene that is plainly not the step's is doubted before its fit arrives, so that need not be found."""
    return draft_analysis(document, None) if playing.strays(document) else analyse(document)


def seen(playing, document=None):
    return ready(document or playing.document, playing.step)


def answered_rightly(playing):
    step, document = playing.step, playing.document
    if step.choices:
        return playing.choose([choice.right for choice in step.choices].index(True), document)
    if step.goal:
        done = playing.show_answer().document
        assert not playing.reached(seen(playing)) and playing.goal_met(seen(playing, done))
        return playing.reach_goal(done) if not step.then else playing.show_answer()
    if step.ask.kind == "number":
        return playing.enter_number("it", playing.right_number(), document)
    if step.ask.kind == "line":
        return playing.place_line(edits.with_my_line(document, edits.as_my_line(analyse(document).fit.best)))
    return playing.enter_sentence("Because.", document)


def wrong_tries(playing):
    step, document = playing.step, playing.document
    if step.choices:
        wrong = [place for place, choice in enumerate(step.choices) if not choice.right]
        return [lambda one, place=place: one.choose(place, document) for place in wrong]
    if step.ask and step.ask.kind == "number":
        right = playing.right_number()
        return [lambda one, by=by: one.enter_number("it", by * right, document) for by in (-1, 1.2)]
    return [lambda one: one.place_line(document)] * 2 if step.ask and step.ask.kind == "line" else []


def questions(name):
    playing = Playback.begin(bundled(name))
    while not playing.at_recap:
        yield playing
        playing = playing.show_answer()
        playing = playing.forward(playing.document)


@pytest.mark.parametrize("name", BUNDLED)
def test_right_answers_are_ticked_and_wrong_ones_get_a_reason_and_a_second_try(name):
    for playing in questions(name):
        question, right = playing.question(seen(playing)), answered_rightly(playing)
        now = seen(right)
        assert not right.doubt(now) and right.question(now) == question
        tries = wrong_tries(playing)
        assert not tries or right.reply(now).startswith("✓ Right.")
        for wrong in tries:
            once = wrong(playing)
            verdict, reason = once.reply(seen(once)).removesuffix(" Try again.").split("quite. ")
            assert once.asking and verdict == "✗ Not " and len(reason) > 15
            assert [one.right for one in answered_rightly(once).visit.record] == [False, True]
        if len(tries) > 1:
            twice = tries[1](tries[0](playing))
            now = seen(twice)
            assert not twice.asking and twice.reply(now).startswith("✗") and not twice.doubt(now)


def moved(row, share):
    def stray(document):
        data = analyse(document).points.data
        if not len(data):
            return None
        place = int(analyse(document).points.rows[row % len(data)])
        return edits.move_point(
            document, place, None, data.y[row % len(data)] + share * (np.ptp(data.y) or 1)
        )

    return stray


def line_off(height, slope):
    def stray(document):
        line = analyse(document).my_line_or_start
        if line is None:
            return None
        theta = line.theta * (1 + np.resize([height, slope], len(line.theta))) + height
        return edits.with_my_line(document, edits.as_my_line(line.with_theta(theta)))

    return stray


def model(**changes):
    return lambda document: edits.set_model(document, **changes)


STRAYS = {
    "points": [
        moved(0, 0.8),
        moved(-2, -0.9),
        moved(-1, 1.5),
        lambda document: edits.add_point(document, 3.0, 1.0),
        lambda document: document.table.size and edits.toggle_excluded(document, as_rows([0])),
        lambda document: document.table.size and edits.remove_rows(document, as_rows([0])),
    ],
    "curve": [model(curve="poly:4"), model(curve="origin")],
    "noise": [model(noise="huber")],
    "scale": [model(sigma=0.77)],
    "prior": [model(prior="ridge:7")],
    "my line": [line_off(0.07, 0.0), line_off(0.0, 0.3)],
    "variables": [lambda document: edits.with_variables(document, x_transform="sqrt")],
    "best fit": [lambda document: edits.with_display(document, best_fit=not document.display.best_fit)],
    "truth": [lambda document: sampling.with_sampling(document, scale=2.5)],
}


def straight(document):
    data = analyse(document).points.data
    line = stats.linregress(data.x[0], data.y)
    return data.x[0], data.y, line, data.y - line.intercept - line.slope * data.x[0]


def excess(document):
    x, y, _, misses = straight(document)
    return ((y - analyse(document).my_line((x,))) ** 2).sum() / (misses @ misses) - 1


def one_error_away(document):
    x, _, line, _ = straight(document)
    gap = abs(analyse(document).my_line.parameters[1] - line.slope)
    return 0.87 < gap / (7 / np.sqrt(((x - x.mean()) ** 2).sum())) < 1.12


def near_the_mean(document):
    y = analyse(document).points.data.y
    return abs(analyse(document).my_line.parameters[0] - y.mean()) < 0.13


def pulled_down(document):
    *_, line, misses = straight(document)
    return line.slope < 0.8 and (misses**2).max() > 0.5 * (misses @ misses)


def blundered(document):
    data = analyse(document).points.data
    curve = np.polyfit(data.x[0], data.y, 1, w=1 / data.y_error)
    return (((data.y - np.polyval(curve, data.x[0])) / data.y_error) ** 2).sum() >= 30


def fits_closely(document):
    data, degree = analyse(document).points.data, len(analyse(document).fit.names) - 1
    return (
        data.y - np.polyval(np.polyfit(data.x[0], data.y, degree), data.x[0])
    ).var() < 0.001 * data.y.var()


def always(_):
    return True


# The only ways in which a scene may differ and its answer still be shown, with what must then be so.
MAY_DIFFER = {
    ("beat-the-line", 1): ("my line", always),
    ("beat-the-line", 3): ("my line", always),
    ("beat-the-line", 4): ("my line", lambda document: excess(document) <= 0.01),
    ("own-line", 1): ("my line", always),
    ("anscombe", 2): ("curve", fits_closely),
    ("anscombe", 3): ("points", lambda document: straight(document)[2].rvalue ** 2 >= 0.999),
    ("pendulum", 4): ("points", blundered),
    ("error-bars", 1): ("my line", one_error_away),
    ("one-number", 1): ("my line", near_the_mean),
    ("one-number", 5): ("my line", near_the_mean),
    ("bells-to-squares", 1): ("my line", always),
    ("bells-to-squares", 2): ("my line", lambda document: excess(document) <= 0.15),
    ("bells-to-squares", 3): ("points", always),  # the routes meet for any points
    ("bells-to-squares", 4): ("my line", always),
    ("any-curve", 2): ("my line", always),
    ("any-curve", 4): ("curve", lambda document: document.model.curve.spec.startswith("poly")),
    ("outlier", 1): ("points", pulled_down),
    ("priors", 1): ("prior", lambda document: document.model.prior.strength >= 0.05),
    ("posterior", 1): ("points", lambda document: analyse(document).fit.n == 1),
    ("posterior", 3): ("points", lambda document: analyse(document).fit.n >= 6),
}


def strayed(document):
    for kind, strays in STRAYS.items():
        for stray in strays:
            if (other := stray(document)) and replace(other, viewport=document.viewport) != document:
                yield kind, other


@pytest.mark.parametrize("name", BUNDLED)
def test_no_stray_gets_a_false_statement_ticked(name):
    for playing in questions(name):
        free, is_true = MAY_DIFFER.get((name, playing.index + 1), ("", None))
        for kind, document in strayed(playing.document):
            now = on_screen(playing, document)
            if playing.reached(now):
                assert kind == free and is_true(document), (playing.index, kind)
            if not playing.step.goal and not playing.doubt(now):
                assert kind == free, (playing.index, kind)
        done = playing.show_answer()
        for kind, document in strayed(done.document):
            if not done.doubt(on_screen(done, document)):
                assert kind == free and is_true(document), (playing.index, kind)
            else:
                back = done.leaving(document).put_back(document)
                assert back.document is done.document


STUDY = Change(LessonTable(examples.example("study").document()))


def test_a_strayed_scene_cannot_be_answered_or_carried_into_the_next_step():
    ask = Step(STUDY, "{n} points?", (Choice("Yes", right=True),), answer="{n}.")
    playing = Playback.begin(Lesson("", "", (ask, Step(text="Still {n}."))))
    fewer = edits.remove_rows(playing.document, as_rows([0]))
    assert playing.question(analyse(fewer)) == "8 points?" and "the points" in playing.doubt(analyse(fewer))
    with pytest.raises(LessonError, match="Put the scene back"):
        playing.choose(0, fewer)
    assert analyse(playing.show_answer().forward(fewer).document).fit.n == 8


def test_an_answer_whose_condition_fails_is_never_shown():
    step = Step(
        STUDY, goal=Goal("noise_is", "laplace"), answer="It is steeper.", holds=("slope > start.slope",)
    )
    playing = Playback.begin(Lesson("", "", (step,)))
    done = playing.show_answer()
    now = analyse(done.document)
    assert playing.goal_met(now) and not playing.reached(now) and done.doubt(now) == UNTRUE


@pytest.mark.parametrize(
    ("value", "typed", "right"),
    [
        ("r2", "0.82", True),
        ("r2", "82%", True),
        ("r2", "82", False),
        ("r2", "18%", False),
        ("82", "82%", True),
    ],
)
def test_a_share_may_be_typed_as_a_percentage(value, typed, right):
    playing = Playback.begin(Lesson("", "", (Step(STUDY, ask=Ask("number", value, 0.01)),)))
    tried = playing.enter_number(typed, float(typed.rstrip("%")), playing.document)
    assert tried.visit.tries[0].right is right


def test_an_author_is_told_that_a_choice_is_not_typeset():
    steps = [Step(STUDY, choices=(Choice(text, right=True),)) for text in (r"\(T^2\)", "T²")]
    marked_up, plain = worked_steps(Lesson("", "", tuple(steps)))
    assert "cannot typeset" in marked_up.slips[0] and not plain.slips


def test_a_lock_spares_what_the_step_asks_for():
    step = Step(STUDY, goal=Goal("noise_is", "laplace"), lock=("data", "model"))
    playing = Playback.begin(Lesson("", "", (step,)))
    scene = playing.document
    changes = [model(noise="huber"), model(curve="poly:2"), moved(0, 1), line_off(0.1, 0)]
    assert [playing.lock_against(scene, change(scene)) for change in changes] == [None, "model", "data", None]
