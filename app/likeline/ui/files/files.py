from likeline.ui.commands import Command
class Files:
    def __init__(self, window, editor, banner): pass
    def items(self): return [Command("open", "&Open…", lambda: None, short="Open")]
    def start(self, path): pass
    def paste(self): pass
    def show_left_out(self): pass
    def may_replace(self): return True
    def may_close(self): return True
