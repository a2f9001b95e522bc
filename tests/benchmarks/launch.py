"""From launch to the first painted window, timed from outside by watching the screen.

It needs an X screen of its own, which `python packaging/dev.py bench launch` gives it.
The frozen app is timed too, once `python packaging/build.py freeze` has built it.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtGui import QGuiApplication

FROZEN = Path(__file__).resolve().parents[2] / "build" / "linux" / "frozen" / "Likeline" / "likeline"
ROUNDS = 15
BARE = """
import pyqtgraph as pg
window = pg.GraphicsLayoutWidget(size=(1500, 880))
for place in range(4):
    window.addPlot(row=place // 2, col=place % 2).plot([1, 2, 3, 4, 5], [2, 4, 5, 4, 5], symbol="o")
window.show()
pg.exec()
"""


def colours(screen):
    """In a column that crosses the plots of every window here. An unpainted window adds only one."""
    image = screen.grabWindow(0, 600, 0, 2, 800).toImage()
    return len(np.unique(np.frombuffer(image.constBits(), np.uint32)))


def seconds_to_paint(command, screen):
    with tempfile.TemporaryDirectory() as home:
        while colours(screen) > 1:
            time.sleep(0.05)
        start = time.perf_counter()
        with subprocess.Popen(command, env={**os.environ, "LIKELINE_HOME": home}) as program:
            while colours(screen) <= 2:
                assert program.poll() is None, f"{command[0]} ended without a window"
                time.sleep(0.005)
            took = time.perf_counter() - start
            program.kill()
    return took


def main():
    screen = QGuiApplication([]).primaryScreen()
    if colours(screen) > 1:
        sys.exit(__doc__)
    commands = {"bare": [sys.executable, "-c", BARE], "unfrozen": [sys.executable, "-m", "likeline"]}
    if FROZEN.exists():
        commands["frozen"] = [FROZEN]
    # Taken in turn, so that other load falls on all alike. The first round only warms the disk cache.
    rounds = [[seconds_to_paint(command, screen) for command in commands.values()] for _ in range(ROUNDS + 1)]
    took = dict(zip(commands, map(min, zip(*rounds[1:], strict=True)), strict=True))
    print(f"four bare pyqtgraph plots  {took['bare']:.2f} s")
    print(f"Likeline                   {took['unfrozen']:.2f} s  {took['unfrozen'] / took['bare']:.2f}× bare")
    if "frozen" in took:
        ratio = took["frozen"] / took["unfrozen"]
        print(f"Likeline, frozen           {took['frozen']:.2f} s  {ratio:.2f}× unfrozen")


if __name__ == "__main__":
    main()
