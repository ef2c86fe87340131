"""Settings of the process that make the app quick. Only a command may choose them."""

import gc
import os
import sys
from contextlib import suppress

_SWITCH_SECONDS = 0.0002
_M_ARENA_MAX = -8


def pause_collecting() -> None:
    """Start-up makes many objects and no garbage."""
    gc.disable()


async def resume_collecting(_: object) -> None:
    import asyncio

    await asyncio.sleep(1)
    # What was made at start-up lives to the end, and need never be looked through again.
    gc.freeze()
    gc.enable()


def suit_the_app() -> None:
    """Call before Textual is imported."""
    # Plain xterm, screen and tmux all have 256 colours, though their names promise only 16.
    if os.environ.get("TERM") in ("xterm", "screen", "tmux") and "COLORTERM" not in os.environ:
        os.environ.setdefault("TEXTUAL_COLOR_SYSTEM", "256")
    os.environ.setdefault("ESCDELAY", "40")
    # The app's thread gives up the interpreter at every write and array operation, and would
    # wait 5 ms each time for a background job to hand it back.
    sys.setswitchinterval(_SWITCH_SECONDS)
    if sys.platform == "linux":
        import ctypes

        # glibc gives each thread a heap of its own, and keeps the arrays freed in every one.
        with suppress(AttributeError, OSError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
