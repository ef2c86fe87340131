"""The docs' commands run, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import click
import pytest

from scoreaudit.calls.simulated.server import SimulatedEndpoint
from scoreaudit.demo import Demo, demo_items
from scoreaudit_tui.cli import COMMANDS, scoreaudit
from support.commands import run
from support.logs import write_lines
from support.records import invalid, right, said

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(text):
    """The arguments of each example that starts a line with `scoreaudit`."""
    examples = "".join(re.findall(r"```sh\n(.*?)```", text, re.S)).replace("\\\n", " ")
    for line in re.findall(r"^(?:\$ )?scoreaudit (.*)", examples, re.M):
        yield shlex.split(re.split(r" [|>] ", line)[0], comments=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_example_is_a_command_line_that_parses(page):
    for words in commands(page.read_text(encoding="utf-8")):
        name, *arguments = words if words[0] in COMMANDS else ["open", *words]
        command = scoreaudit.get_command(click.Context(scoreaudit), name)
        assert command.make_context(name, arguments).params


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_pages_and_headings(page):
    for target, heading in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_walkthrough_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs/walkthrough.md").read_text(encoding="utf-8")
    with Demo(tmp_path / "trial"), SimulatedEndpoint(demo_items()) as server:
        text = text.replace("http://127.0.0.1:8000/v1", server.base_url)
        text = text.replace("fixtures/", shlex.quote(f"{ROOT.as_posix()}/fixtures/"))
        exits = {words[0]: run(*words).exit_code for words in commands(text) if words[0] != "demo"}
    assert run("report", "mine.jsonl", "--out", "mine.md").exit_code == 0
    assert "a random sample of up to 5 a subject" in Path("mine.md").read_text(encoding="utf-8")
    assert exits == dict.fromkeys(
        ("score", "budget", "compare", "report", "export", "lint", "run", "check"), 0
    )


def test_the_api_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_lines(tmp_path / "run.jsonl", [right(0), invalid(1), said(2, "Answer: B. Silver")])
    text = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", text, re.S)[1], {})
    assert "%" in capsys.readouterr().out
    assert (tmp_path / "report.md").exists()


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_examples_in_its_help(name):
    assert "Examples:" in run(name, "--help").stdout


def test_shell_completion_offers_commands_and_flags():
    def offered(words, place):
        asked = {"_SCOREAUDIT_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": place}
        return run(env=asked, prog_name="scoreaudit").stdout.split()

    assert "plain,score" in offered("scoreaudit sc", "1")
    assert "file,logs" in offered("scoreaudit logs", "1")
    assert offered("scoreaudit score --wh", "2") == ["plain,--where"]
