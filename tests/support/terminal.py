"""A real process on a pseudo-terminal (POSIX only)."""

import os
import re
import select
import struct
import subprocess
import sys
import time

SCOREAUDIT = [sys.executable, "-m", "scoreaudit"]
_ESCAPES = re.compile(rb"\x1b\[[0-9;?<>=$ ]*[A-Za-z]")


class Terminal:
    def __init__(self, command, columns=160, rows=45, **environment):
        import fcntl
        import pty
        import termios

        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        inherited = {name: value for name, value in os.environ.items() if "TMUX" not in name}
        self.output = b""
        self._seen = 0
        self.started = self._last_drawn = time.perf_counter()
        self.process = subprocess.Popen(
            [*map(str, command)],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env={**inherited, "TERM": "xterm-256color", **environment},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def type(self, keys):
        """Returns the moment. `wait_for` looks only at what is drawn afterwards."""
        self.read(0)
        self._seen = len(self.output)
        moment = time.perf_counter()
        os.write(self._master, keys.encode())
        return moment

    def wait_for(self, pattern, seconds=60):
        """The moment at which the text appeared."""
        deadline = time.perf_counter() + seconds
        while not re.search(pattern, self._text()):
            assert time.perf_counter() < deadline, f"never saw {pattern!r}: {self._text()[-600:]}"
            assert self.read(0.05), f"ended before {pattern!r}: {self._text()[-2000:]}"
        return self._last_drawn

    def read(self, seconds):
        """Take what has been drawn. False once the process has closed the terminal."""
        try:
            while select.select([self._master], [], [], seconds)[0]:
                data = os.read(self._master, 2**16)
                if not data:
                    return False
                self.output, seconds = self.output + data, min(seconds, 0.003)
                self._last_drawn = time.perf_counter()
        except OSError:
            return False
        return True

    def wait_for_exit(self, seconds=60):
        deadline = time.perf_counter() + seconds
        while self._master is not None and time.perf_counter() < deadline and self.read(0.05):
            pass
        return self.process.wait(seconds)

    def hang_up(self):
        if self._master is not None:
            os.close(self._master)
            self._master = None

    def _text(self):
        return _ESCAPES.sub(b"", self.output[self._seen :]).decode(errors="replace")
