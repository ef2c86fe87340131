"""The base class of an app that shows Arabic."""

import os
from typing import Any, Literal, TypeVar

from textual.driver import Driver
from textual.message import Message
from textual.widget import Widget

from scoreaudit_tui.text.display import Display
from scoreaudit_tui.text.keyboard import ArabicKeysApp
from scoreaudit_tui.text.terminal import BidiSwitch, detect

T = TypeVar("T")


class DisplayChanged(Message, bubble=False):
    """Sent to every widget. Those that keep laid-out text handle it in `on_display_changed`."""


class ArabicApp(ArabicKeysApp[T]):
    """Holds the display settings, and keeps the terminal's bidi mode in step with them."""

    def __init__(self, bidi: Literal["auto", "visual", "logical"] = "auto", **options: Any) -> None:
        super().__init__(**options)
        self.terminal = detect(os.environ)
        self.text_display = Display(self.terminal.mode if bidi == "auto" else bidi)
        self._bidi_switch: BidiSwitch | None = None
        self.driver_class = _with_bidi_switch(self.driver_class, self)

    def set_text_display(self, display: Display) -> None:
        self.text_display = display
        if self._bidi_switch:
            self._bidi_switch.apply(display)
        # The registry also holds installed screens and those of other modes.
        for node in list(self._registry):
            if isinstance(node, Widget):
                node.post_message(DisplayChanged())
                node.refresh(layout=True)


def display_of(widget: Widget) -> Display:
    app = widget.app
    return app.text_display if isinstance(app, ArabicApp) else Display()


def _with_bidi_switch(base: type[Driver], app: ArabicApp[Any]) -> type[Driver]:
    """Every way in and out of the screen passes the driver: exit, crash, suspend and SIGTSTP."""

    class SwitchingDriver(base):  # type: ignore[valid-type,misc]
        def start_application_mode(self) -> None:
            super().start_application_mode()
            app._bidi_switch = BidiSwitch(self.write, os.environ)
            app._bidi_switch.apply(app.text_display)

        def stop_application_mode(self) -> None:
            if app._bidi_switch:
                app._bidi_switch.restore()
                app._bidi_switch = None
            super().stop_application_mode()

    return SwitchingDriver
