"""Key bindings, and the footer and help that are built from them."""

from collections.abc import Iterable, Sequence
from functools import partial

from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen

from scoreaudit_tui.widgets.lines import Line, Lines, Piece, spread, width_of

_PINNED = ("help", "quit", "cancel", "close")
# Where the footer is short, these come before the rest, which run from the focus outwards.
_LEADING = ("open", "only this", "add", "filter", "answer", "review", "re-run", "outcome", "undo")


def key(
    keys: str, action: str, label: str = "", help: str = "", *, shown: bool = False, as_: str = ""
) -> Binding:
    """`label` is for the footer; a binding with `help` is in the help and the command palette.

    Priority bindings run in the order typed. Others race, so that `j` then `2` over a slow
    link could rule on the wrong record.
    """
    display = as_ or " ".join(map(_key_name, keys.split(",")))
    return Binding(keys, action, label, shown, display, priority=True, tooltip=help)


def _key_name(name: str) -> str:
    names = {
        "slash": "/",
        "question_mark": "?",
        "exclamation_mark": "!",
        "equals_sign": "=",
        "left_square_bracket": "[",
        "right_square_bracket": "]",
        "colon": ":",
        "escape": "Esc",
        "up": "↑",
        "down": "↓",
        "left": "←",
        "right": "→",
        "pageup": "PgUp",
        "pagedown": "PgDn",
    }
    return names.get(name) or (name if len(name) == 1 else name.title())


def documented(bindings: Iterable[object]) -> list[Binding]:
    return [binding for binding in bindings if isinstance(binding, Binding) and binding.tooltip]


def applicable(screen: Screen[object]) -> list[tuple[DOMNode, Binding]]:
    """What can be done now, once for each action, from the focused widget outwards."""
    found: dict[tuple[str, str], tuple[DOMNode, Binding]] = {}
    for node, binding, enabled, _ in screen.active_bindings.values():
        if enabled:
            found.setdefault((binding.description, binding.tooltip), (node, binding))
    return list(found.values())


def _importance(binding: Binding) -> int:
    order = (*_PINNED, *_LEADING)
    return order.index(binding.description) if binding.description in order else len(order)


class KeyBar(Lines):
    """The footer: the keys that apply now, as many as fit."""

    DEFAULT_CSS = "KeyBar { dock: bottom; background: $panel; padding: 0 1; }"

    def __init__(self) -> None:
        super().__init__(self._keys)

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def _keys(self, width: int) -> Sequence[Line]:
        left: list[Piece] = []
        right: list[Piece] = []
        shown = [binding for _, binding in applicable(self.screen) if binding.show]
        for binding in sorted(shown, key=_importance):
            press = partial(self.app.simulate_key, binding.key)
            name = (binding.key_display or binding.key).split()[0]
            hint: list[Piece] = [(name, "key", press), (f" {binding.description}", "", press)]
            if binding.description in _PINNED:
                right += [("  ", ""), *hint]
            elif width_of([*left, *hint, *right]) + 2 * bool(left) <= width:
                left += [("  " * bool(left), ""), *hint]
        return [spread(left, right, width)]
