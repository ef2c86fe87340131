"""Runs the real commands in this process."""

import json

from click.testing import CliRunner

from scoreaudit_tui.cli import scoreaudit


def run(*arguments, **options):
    words = list(map(str, arguments))
    return CliRunner().invoke(scoreaudit, words, catch_exceptions=False, **options)


def printed_json(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def refusal(*arguments, **options):
    """The one line with which a command refuses bad input."""
    result = run(*arguments, **options)
    assert (result.exit_code, result.stdout) == (2, "")
    (message,) = result.stderr.splitlines()
    return message
