"""The command table: everything that the window can do, menu by menu."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence

from likeline.document import edits
from likeline.document.table import NO_ROWS
from likeline.stats.model.model import RHO
from likeline.storage import examples
from likeline.ui.base.commands import Command, Item, Menu
from likeline.ui.base.theme import TEXT_SIZES, THEMES
from likeline.ui.gestures import viewing
from likeline.ui.pages.registry import PAGES, TABS
from likeline.ui.session.editor import Editor
from likeline.ui.shell import dialogs

if TYPE_CHECKING:
    from likeline.ui.shell.window import Window

_Key = QKeySequence.StandardKey


def table(window: "Window") -> list[Menu]:
    quit_ = Command("quit", "&Quit", window.close, [_Key.Quit], role=QAction.MenuRole.QuitRole)
    return [
        Menu(
            "&File",
            [*window.files.items(), None, window.exports.menu(), window.exports.print_command(), None, quit_],
        ),
        Menu("&Edit", _edit(window)),
        Menu("&Data", _data(window)),
        Menu("E&xamples", partial(_examples, window)),
        Menu("&View", _view(window)),
        window.lessons.menu(),
        Menu("&Help", _help(window)),
    ]


def _edit(window: "Window") -> list[Item]:
    editor, points = window.editor, window.data_input

    def copy() -> None:
        """Tables and boxes take Ctrl+C themselves, so by key this is reached only from elsewhere."""
        if len(editor.selection.selected):
            page: Any = window.tabs.panel("table")
            page.show_analysis(editor.analysis, False)  # it does not follow while it is out of sight
            page.show_selection(editor.selection)
            page.copy()
        else:
            window.commands["copyResults"].trigger()

    return [
        Command(
            "undo",
            "&Undo",
            lambda: editor.undo_stack.undo(),
            [_Key.Undo],
            "Take back the last change",
            lambda: editor.undo_stack.canUndo(),
            short="Undo",
        ),
        Command(
            "redo",
            "&Redo",
            lambda: editor.undo_stack.redo(),
            [_Key.Redo, "Ctrl+Shift+Z"],
            "Make it again",
            lambda: editor.undo_stack.canRedo(),
            short="Redo",
        ),
        None,
        Command("copy", "&Copy", copy, [_Key.Copy], "Copy the selected points; with none, the results"),
        Command("paste", "&Paste a table", window.files.paste, [_Key.Paste]),
        None,
        Command(
            "selectAll",
            "Select &all points",
            lambda: editor.set_selection(selected=editor.document.table.rows()),
            [_Key.SelectAll],
        ),
        Command("selectNone", "Select n&one", lambda: editor.set_selection(selected=NO_ROWS)),
        Command("nextPoint", "Select the &next point", partial(points.select_next, 1), ["N"]),
        Command("previousPoint", "Select the pre&vious point", partial(points.select_next, -1), ["Shift+N"]),
    ]


def _data(window: "Window") -> list[Item]:
    editor, points = window.editor, window.data_input

    def chosen() -> bool:
        return len(points.chosen_rows()) > 0

    def include_all() -> None:
        editor.apply("Include all points", edits.with_table(editor.document, excluded=NO_ROWS))

    def clear() -> None:
        empty, fit = edits.clear(editor.document), editor.analysis.fit
        if fit and fit.log_evidence is not None and editor.analysis.one_predictor:
            # The prior was chosen for these axes, and is about to be seen with no points.
            x, y = (
                tuple(map(float, axis_scale.across(2)))
                for axis_scale in (window.data_plot.pane.x, window.data_plot.pane.y)
            )
            empty = edits.with_viewport(empty, x_range=x, y_range=y)
        if editor.in_lesson:
            editor.apply("Clear", empty)
        else:
            window.replace("Clear", empty)

    return [
        Command(
            "editPoints",
            "&Edit points",
            lambda: editor.set_editable(not editor.editable),
            ["Ctrl+L"],
            "Allow measurements from a file to be moved, added and removed. Changed points are marked",
            None,
            lambda: editor.editable,
            short="Edit points",
        ),
        None,
        Command("addPoint", "&Add a point", points.add_by_keyboard, ["A"]),
        Command(
            "removePoints",
            "&Remove selected points",
            lambda: points.remove(points.chosen_rows()),
            [_Key.Delete, "Backspace"],
            enabled=chosen,
        ),
        Command(
            "excludePoints",
            "E&xclude or include selected points",
            points.toggle_excluded,
            ["X"],
            enabled=chosen,
        ),
        Command(
            "includeAll",
            "&Include all excluded points",
            include_all,
            enabled=lambda: len(editor.document.table.excluded) > 0,
        ),
        None,
        Command(
            "variables",
            "Error &bars, transforms and predictors",
            window.unfold_data,
        ),
        Command("leftOut", "Rows &left out…", window.files.show_left_out),
        None,
        Command(
            "pinFit",
            "&Pin this fit",
            editor.pin,
            ["K"],
            "Keep this fit on the plot, to compare with others",
            lambda: editor.may_pin,
        ),
        None,
        Command(
            "clear",
            "&Clear",
            clear,
            [],
            "Start again with an empty plot",
            short="Clear",
        ),
    ]


def _examples(window: "Window") -> list[Item]:
    def entry(name: str) -> Command:
        example = examples.example(name)
        return Command(
            f"example-{name}",
            example.title,
            lambda: window.replace("Open an example", example.document()),
            tip=example.source,
        )

    def generate() -> None:
        from likeline.ui.shell.make_up import GeneratorDialog

        dialog = GeneratorDialog(window, window.editor.style)
        dialog.accepted.connect(lambda: window.replace("Make up data", dialog.document()))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    return [
        *(entry(name) if name else None for name in examples.MENU),
        None,
        Command("generate", "Make up data…", generate),
    ]


def _switch(editor: Editor, name: str, field: str, text: str, key: str = "", tip: str = "") -> Command:
    """A command that turns one of the display's switches on and off."""

    def is_on() -> bool:
        return bool(getattr(editor.document.display, field))

    short = text.replace("&", "")
    return Command(
        name,
        text,
        lambda: editor.change_display(f"Show or hide {short.lower()}", **{field: not is_on()}),
        [key] * bool(key),
        tip,
        checked=is_on,
        short=short,
    )


def _view(window: "Window") -> list[Item]:
    editor, plot = window.editor, window.data_plot

    def residuals_as(kind: str, otherwise: str) -> None:
        editor.change_display(
            "Change how residuals are drawn",
            residuals=otherwise if editor.document.display.residuals == kind else kind,
        )

    def toggle_my_line() -> None:
        editor.change_display("Show or hide my line", show_my_line=not editor.document.display.show_my_line)
        plot.setFocus(Qt.FocusReason.OtherFocusReason)

    def toggle_best_fit() -> None:
        display = editor.document.display
        editor.change_display(
            "Show or hide the best fit",
            best_fit=not display.best_fit,
            show_my_line=display.show_my_line or display.best_fit,
        )

    def toggle_squares_only() -> None:
        editor.change_display("Show or hide likelihood", squares_only=not editor.document.squares_only)
        if not window.tabs.current.applies(editor.document):
            editor.panel_wanted.emit(PAGES[0].name)

    def choices(kind: str, options: dict[str, str] | dict[float, str]) -> list[Item]:
        return [
            Command(
                f"{kind}-{value}",
                text,
                partial(window.prefer, kind, value),
                checked=partial(window.prefers, kind, value),
            )
            for value, text in options.items()
        ]

    first_pages = [next(page for page in PAGES if page.tab == tab) for tab in TABS]
    pages: list[Item] = []
    for page in PAGES:
        keys = [f"Ctrl+{first_pages.index(page) + 1}"] if page in first_pages else []
        pages += [None] * bool(keys and pages)
        show = partial(editor.panel_wanted.emit, page.name)
        pages.append(Command(page.command, page.title, show, keys, page.tip))
    return [
        Command(
            "showSquares",
            "&Squares",
            partial(residuals_as, "squares", "sticks"),
            ["S"],
            "Draw each point’s loss as an area",
            checked=lambda: editor.document.display.residuals == "squares",
            short="Squares",
        ),
        Command(
            "showResiduals",
            "&Residuals",
            partial(residuals_as, "none", "sticks"),
            ["R"],
            checked=lambda: editor.document.display.residuals != "none",
        ),
        _switch(editor, "showBells", "bells", "&Bells", "B", "Draw the noise density around the line"),
        _switch(editor, "showPointOfMeans", "point_of_means", "Point of means"),
        _switch(editor, "showConfidenceBand", "confidence_band", "Confidence b&and"),
        _switch(editor, "showPredictionBand", "prediction_band", "Prediction band"),
        replace(
            _switch(
                editor,
                "showUnweightedFit",
                "unweighted_fit",
                "&Unweighted fit",
                tip="The fit that ignores the error bars, or that neighbours share noise",
            ),
            enabled=lambda: (
                editor.document.variables.errors is not None
                or bool(editor.document.model.nuisance_named(RHO))
            ),
        ),
        Command(
            "showMyLine",
            "&My line",
            toggle_my_line,
            ["M"],
            "Try a line of your own",
            checked=lambda: editor.document.display.show_my_line,
            short="My line",
        ),
        Command(
            "showBestFit",
            "Best &fit",
            toggle_best_fit,
            ["F"],
            "Hide the answer, or reveal it",
            checked=lambda: editor.document.display.best_fit,
            short="Best fit",
        ),
        Command(
            "resetMyLine",
            "Reset my line and its &trail",
            lambda: editor.apply("Reset my line", replace(editor.document, my_line=None)),
            enabled=lambda: editor.document.my_line is not None,
        ),
        Command(
            "squaresOnly",
            "&Least squares only",
            toggle_squares_only,
            tip="Hide all that is about likelihood, for a class that has not met it. It needs Gaussian noise",
            enabled=lambda: editor.document.meets_least_squares,
            checked=lambda: editor.document.squares_only,
        ),
        None,
        Command("zoomIn", "Zoom &in", partial(viewing.zoom, editor, plot, 0.8), [_Key.ZoomIn, "Ctrl+="]),
        Command("zoomOut", "Zoom &out", partial(viewing.zoom, editor, plot, 1.25), [_Key.ZoomOut]),
        Command("fitToData", "Fit to &data", partial(viewing.fit_to_data, editor, plot), ["Z", "Ctrl+0"]),
        Command(
            "enlarge",
            "&Enlarge the plot under the pointer",
            window.toggle_maximised,
            ["E"],
            checked=lambda: window.maximiser.plot is not None,
        ),
        None,
        Menu("&Page", pages),
        Menu("T&heme", choices("theme", THEMES)),
        Menu("Text si&ze", choices("textSize", TEXT_SIZES)),
        None,
        Command(
            "showControls",
            "&Controls and numbers",
            window.toggle_controls,
            ["C"],
            "Show the side panel",
            checked=lambda: not window.sidebar.isHidden(),
            short="Controls",
        ),
        Command(
            "present",
            "Prese&nt",
            window.toggle_presenting,
            ["F5", "P"],
            "Full screen, with large type and thick lines",
            checked=lambda: window.presenting,
            short="Present",
        ),
        Command("nextStep", "Next step", partial(window.step, 1), ["PgDown"]),
        Command("previousStep", "Previous step", partial(window.step, -1), ["PgUp"]),
    ]


def _help(window: "Window") -> list[Item]:
    return [
        Command("manual", "&Manual", partial(window.open_manual, "window"), ["F1"]),
        Command("glossary", "&Glossary", partial(window.open_manual, "glossary")),
        Command(
            "shortcuts",
            "&Keyboard shortcuts",
            lambda: dialogs.show_shortcuts(window, window.table, window.commands),
            ["?"],
        ),
        Command(
            "about", "&About Likeline", partial(dialogs.show_about, window), role=QAction.MenuRole.AboutRole
        ),
    ]
