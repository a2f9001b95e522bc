from likeline.ui.commands import Menu
class Exports:
    def __init__(self, window, editor, banner): pass
    def menu(self): return Menu("&Export", [])
