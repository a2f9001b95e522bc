"""The few questions that must be answered before going on."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

Role = QMessageBox.ButtonRole
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xlsm", ".xls", ".ods")
_TABLES = " ".join(f"*{suffix}" for suffix in TABLE_SUFFIXES)
_USUAL_KINDS = f"Tables, documents and lessons (*.likeline *.likeline-lesson *.likeline-hand-in {_TABLES})"


def ask(parent: QWidget, question: str, answers: Mapping[str, Role]) -> str | None:
    """The answer that was chosen; None for Cancel. Return chooses the accepting one, or else cancels."""
    box = QMessageBox(parent, icon=QMessageBox.Icon.Question, textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle("Likeline")
    box.setText(question)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    buttons = {box.addButton(text, role): text for text, role in answers.items()}
    for button, text in buttons.items():
        if answers[text] == Role.AcceptRole:
            box.setDefaultButton(button)
    box.exec()
    box.deleteLater()
    return next((text for button, text in buttons.items() if button is box.clickedButton()), None)


def _chosen(dialog: QFileDialog) -> Path | None:
    accepted = dialog.exec()
    dialog.deleteLater()
    return Path(dialog.selectedFiles()[0]) if accepted else None


def file_to_open(parent: QWidget, folder: Path, kinds: str = _USUAL_KINDS) -> Path | None:
    dialog = QFileDialog(parent, "Open", str(folder), f"{kinds};;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def files_to_fit(parent: QWidget, folder: Path) -> list[Path]:
    dialog = QFileDialog(parent, "Fit many files", str(folder), f"Tables ({_TABLES});;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    return [Path(name) for name in dialog.selectedFiles()] if _chosen(dialog) else []


def file_to_save(parent: QWidget, suggested: Path, kind: str = "Likeline documents") -> Path | None:
    """Always with the suggested suffix, so that a document never takes the place of a table."""
    suffix = suggested.suffix
    dialog = QFileDialog(parent, "Save as", str(suggested.parent), f"{kind} (*{suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(suggested.name)
    path = _chosen(dialog)
    if path is None or path.suffix.lower() == suffix:
        return path
    path = path.with_name(path.name + suffix)
    if path.exists() and not ask(parent, f"“{path.name}” already exists.", {"Replace": Role.DestructiveRole}):
        return None
    return path
