import pytest
from PySide6.QtTest import QTest

from likeline.lessons import lesson_file
from likeline.lessons.lesson import TEXT_LETTERS
from likeline.ui.base.preferences import state_folder
from likeline.ui.widgets import recent
from tests.ui.answers import answering


def write(app):
    app.menu("Lessons", "Write a lesson")
    return app.window.lessons.author


def add_step(app, author, text):
    app.push_button(author.add)
    QTest.keyClicks(author.form.text, text)


def texts(author):
    return [step.text for step in author.lesson.steps]


def previewed(app, author):
    app.wait_until(lambda: not author.preview.busy)
    return author.preview


def test_a_teacher_writes_tries_and_hands_out_a_lesson(app, launch, tmp_path):
    author = write(app)
    form, question = author.form, author.form.question
    assert (
        not author.isFloating() and author.geometry().left() >= app.window.centralWidget().geometry().right()
    )
    QTest.keyClicks(author.title, "Mine")
    add_step(app, author, "The best score is ")
    app.choose(form.inserters[0], "Best SSE")
    QTest.keyClicks(form.answer, "Done.")
    assert previewed(app, author).text.text() == "The best score is 2.400"
    form.setCurrentIndex(1)
    app.choose(question.way, "Something done")
    app.choose(question.kind, "The noise is")
    app.choose(question.name, "Laplace")

    add_step(app, author, "Twice the slope?")
    form.setCurrentIndex(1)
    app.choose(question.way, "A typed number")
    app.type(question.value, "2*slope")
    assert previewed(app, author).answer.text() == "✓ 1.2, give or take 2%"

    app.click(app.pixel(2.5, 3))
    add_step(app, author, "How many?")
    form.setCurrentIndex(1)
    app.choose(question.way, "A choice")
    QTest.keyClicks(question.choices[0][0], "{n}")
    app.push_button(question.choices[0][2])
    app.click(app.pixel(3.5, 3))
    form.setCurrentIndex(2)
    app.push_button(author.has_action)
    form.setCurrentIndex(4)
    QTest.keyClicks(author.about.recap, "That is all.")

    own = app.editor.document
    app.push_button(author.try_it)
    assert app.window.lessons.strip.place.text() == "Step 3 of 3"
    app.push("Leave")
    assert author.isVisible() and app.editor.document == own

    with answering(app, tmp_path / "mine"):
        app.push_button(author.save)
    assert not author.modified and not list(state_folder().glob("lessons/*")) + list(
        state_folder().glob("progress/*")
    )

    student = launch()
    student.window.files.open_path(tmp_path / "mine.likeline-lesson")
    student.settle()
    strip = student.window.lessons.strip
    assert (strip.title.text(), strip.text.text()) == ("Mine", "The best score is 2.400")
    student.choose(student.control("noise").choice, "Laplace")
    assert strip.reply.text() == "✓ Done."
    student.push_button(strip.next)
    student.type(strip.responses.box, "1.21")
    assert strip.reply.text() == "✓ Right."
    student.push_button(strip.next)
    assert strip.choices[0].text() == "① 6"
    student.push_button(strip.choices[0])
    assert strip.reply.text().startswith("✓ Right.") and student.fit.n == 7
    student.push_button(strip.next)
    assert "That is all." in strip.text.text()


def test_the_preview_names_what_the_scene_cannot_bear_out(app):
    author = write(app)
    add_step(app, author, "{chi2}")
    author.form.setCurrentIndex(3)
    QTest.keyClicks(author.form.holds, "slope < 0")
    slips = previewed(app, author).slips.text()
    assert "{chi2} has no value in this scene" in slips and "“slope < 0” does not hold" in slips


def test_a_half_typed_condition_stays_in_the_draft_but_is_not_handed_out(app, launch, tmp_path):
    author = write(app)
    add_step(app, author, "Half")
    QTest.keyClicks(author.form.holds, "slope <")
    with answering(app, tmp_path / "half"):
        app.push_button(author.save)
    assert "Step 1" in author.status.text() and not list(tmp_path.glob("half*"))
    assert app.window.close()
    assert write(launch()).lesson.steps[0].holds == ("slope <",)


def test_steps_can_be_reordered_deleted_and_brought_back(app):
    author = write(app)
    for text in "abc":
        add_step(app, author, text)
    app.push_button(author.up)
    assert texts(author) == ["a", "c", "b"] and author.form.text.toPlainText() == "c"
    app.push_button(author.delete)
    QTest.keyClicks(author.form.text, "!")
    assert texts(author) == ["a", "b!"]
    app.push_button(author.restore)
    assert texts(author) == ["a", "c", "b!"]


def test_text_stops_at_its_limit_and_a_misspelt_value_is_pointed_out(app):
    author = write(app)
    add_step(app, author, "{slop} ")
    assert "{slop} is not a live value. Did you mean {slope}?" in author.preview.slips.text()
    author.form.text.insertPlainText("x" * 600)
    assert texts(author) == [author.form.text.toPlainText()] == ["{slop} ".ljust(TEXT_LETTERS, "x")]
    lesson_file.decode(lesson_file.encode(author.lesson))


def test_an_unsaved_lesson_is_there_again_after_closing(app, launch):
    add_step(app, write(app), "Half written")
    assert app.window.close()
    author = write(launch())
    assert texts(author) == ["Half written"] and author.modified


def test_the_window_stays_open_if_no_draft_can_be_kept(app):
    add_step(app, write(app), "Half written")
    state_folder().mkdir(exist_ok=True)
    (state_folder() / "lessons").write_text("a file where the folder should be")
    assert not app.window.close()
    assert "no draft of it could be kept" in app.window.banner.text.text()
    app.push("Close without it")
    assert not app.window.isVisible()


@pytest.mark.parametrize(("answer", "steps"), [("Cancel", 1), ("Discard", 5)])
def test_taking_up_another_lesson_asks_about_this_one(app, answer, steps):
    author = write(app)
    add_step(app, author, "Half written")
    app.entries("Lessons")
    app.menu("School statistics", "1. ")
    with answering(app, answer):
        app.menu("Lessons", "Edit a copy")
    assert len(author.lesson.steps) == steps


def test_the_author_is_told_what_a_question_hides_and_finds_the_saved_lesson_again(app, tmp_path):
    add_step(app, author := write(app), "What is the slope?")
    assert author.preview.unseen.isHidden()
    author.form.setCurrentIndex(1)
    app.choose(author.form.question.way, "A typed number")
    assert "will not see “Tabs”, “Side panel’s numbers”" in author.preview.unseen.text()
    assert author.preview.unseen.isVisible()
    QTest.keyClicks(author.title, "Mine")
    with answering(app, tmp_path / "mine"):
        app.push_button(author.save)
    assert recent.paths() == [tmp_path / "mine.likeline-lesson"] and recent.folder() == tmp_path
