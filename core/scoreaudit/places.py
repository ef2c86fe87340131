"""The user's own folders. `SCOREAUDIT_HOME` puts them all under one."""

import os
from pathlib import Path
from typing import Literal


def user_folder(kind: Literal["cache", "config", "state"]) -> Path:
    """The folder's path; it may not exist yet."""
    if home := os.environ.get("SCOREAUDIT_HOME"):
        return Path(home) / kind
    import platformdirs

    path: Path = getattr(platformdirs.PlatformDirs("scoreaudit", False), f"user_{kind}_path")
    return path
