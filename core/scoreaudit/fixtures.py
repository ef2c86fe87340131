"""Where the data that ships with the program is."""

from importlib.resources import files
from pathlib import Path


def fixture_path(name: str) -> Path:
    # An editable install copies fixtures once, so a checkout's own are the fresher ones.
    checkout = Path(__file__).parents[2]
    if Path(__file__).parents[1].name == "core" and (checkout / "fixtures").is_dir():
        return checkout / "fixtures" / name
    return Path(str(files("scoreaudit_fixtures") / name))
