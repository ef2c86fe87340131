import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=100)
settings.register_profile("long", deadline=None, database=None, max_examples=20_000)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the real user's cache, settings or keys."""
    monkeypatch.setenv("SCOREAUDIT_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("SCOREAUDIT_REVIEWER", "tester")
    for key in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(key, raising=False)
