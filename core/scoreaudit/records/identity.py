"""Who is reviewing, and which file of an audit folder is theirs."""

import getpass
import os
import platform
import re
from pathlib import Path

import xxhash


def default_reviewer() -> str:
    if name := os.environ.get("SCOREAUDIT_REVIEWER", "").strip():
        return name
    return _login()


def copy_id(folder: Path) -> str:
    """Names this copy of a folder, so that one person's two clones never write the same file."""
    place = f"{platform.node()}\n{_login()}\n{folder.resolve()}"
    return xxhash.xxh3_64_hexdigest(place.encode(errors="replace"))[:8]


def writer_name(reviewer: str, folder: Path) -> str:
    name = re.sub(r"[^a-z0-9]+", "-", reviewer.lower()).strip("-")[:40]
    name = name or xxhash.xxh3_64_hexdigest(reviewer.encode(errors="replace"))[:8]
    return f"{name}-{copy_id(folder)}"


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):
        return "reviewer"
