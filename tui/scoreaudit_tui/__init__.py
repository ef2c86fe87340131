"""The terminal app and the commands: two thin clients of the scoreaudit library."""
