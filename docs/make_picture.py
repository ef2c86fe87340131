"""Photographs the real demo for the README.

Needs Debian's xvfb, sakura, xdotool, imagemagick and fonts-dejavu-core.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PICTURE = Path(__file__).with_name("demo.png")
KEYS = ["j"] * 8
INSIDE = "--on-display"


def photograph() -> None:
    demo = shlex.join([sys.executable, "-m", "scoreaudit", "demo"])
    with tempfile.TemporaryDirectory() as home:
        terminal = ["sakura", "--config-file", f"{home}/sakura", "-f", "DejaVu Sans Mono 11"]
        environment = {**os.environ, "SCOREAUDIT_HOME": home, "LC_ALL": "C.UTF-8"}
        with subprocess.Popen(
            [*terminal, "-c", "132", "-r", "36", "-x", demo], env=environment
        ) as app:
            time.sleep(10)
            subprocess.run(["xdotool", "mousemove", "2", "2", "key", *KEYS], check=True)
            time.sleep(2)
            subprocess.run(["import", "-window", "root", "-trim", "+repage", PICTURE], check=True)
            app.terminate()


if __name__ == "__main__":
    if INSIDE in sys.argv:
        photograph()
    else:
        display = ["xvfb-run", "-a", "-s", "-screen 0 1600x1000x24"]
        subprocess.run([*display, sys.executable, __file__, INSIDE], check=True)
