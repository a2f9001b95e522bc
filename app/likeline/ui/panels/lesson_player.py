from PySide6.QtWidgets import QWidget
from likeline.ui.commands import Menu
class LessonPlayer(QWidget):
    def __init__(self, editor, banner):
        super().__init__(); self.hide()
    def menu(self): return Menu("&Lessons", [])
    def may_close(self): return True
