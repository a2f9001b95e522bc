import os
import subprocess
import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_command_says_so_in_one_line():
    unwanted = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_SESSION_TYPE")
    environment = {name: value for name, value in os.environ.items() if name not in unwanted}
    done = subprocess.run(
        [sys.executable, "-m", "likeline"], env=environment, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "likeline fit" in done.stderr


def test_the_first_window_loads_no_heavy_library():
    script = """
import sys
from likeline.ui.shell.application import start_qt
application = start_qt()
from likeline.ui.shell.window import Window
window = Window()
window.show()
window.grab()
print(window.editor.analysis.fit.n, *sorted({"scipy", "pandas", "ziamath", "contourpy"} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert done.stdout.split() == ["8"], done.stderr
