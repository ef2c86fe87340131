"""One-line fields and switches for dialogs."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal

from scoreaudit_tui.keys import key
from scoreaudit_tui.widgets.line_input import LineInput
from scoreaudit_tui.widgets.lines import Line, Lines


class Field(Horizontal):
    DEFAULT_CSS = """
    Field { height: 1; }
    Field > Lines { width: 11; }
    Field > LineInput { width: 1fr; }
    """

    def __init__(self, label: str, value: str = "", hint: str = "") -> None:
        super().__init__()
        self._label = label
        self.input = LineInput(value, hint, select_on_focus=False)

    def compose(self) -> ComposeResult:
        yield Lines(lambda _: [[(self._label, "muted")]])
        yield self.input

    @property
    def value(self) -> str:
        return self.input.value.strip()


class Tick(Lines, can_focus=True):
    DEFAULT_CSS = "Tick:focus { background: $primary 20%; }"
    BINDINGS: ClassVar[list[BindingType]] = [key("space", "switch", "tick", shown=True)]

    def __init__(self, label: str, changed: Callable[[], object], *, on: bool = False) -> None:
        super().__init__(self._line)
        self.label, self.on, self._changed = label, on, changed

    def action_switch(self) -> None:
        self.on = not self.on
        self.refresh()
        self._changed()

    def _line(self, width: int) -> Sequence[Line]:
        box = "[x] " if self.on else "[ ] "
        return [[(box, "key", self.action_switch), (self.label, "", self.action_switch)]]
