"""Several people and programs on the same files."""

import shutil
import subprocess
import sys
import time

import pytest

import scoreaudit
from support.endpoints import Scripted, completion, sums, write_dataset
from support.storage import COMMAND, answers, observed, record, write

REVIEWER = """
import sys, scoreaudit
audit = scoreaudit.open(sys.argv[1], reviewer=sys.argv[2])
for turn in range(20):
    audit.refresh()
    audit.review([0], tag=f"{sys.argv[3]}-{turn}")
"""


def test_three_reviewers_and_a_run_share_a_file(tmp_path):
    out, reviewers = tmp_path / "run.jsonl", []

    def reply(_):
        deadline = time.monotonic() + 0.05
        while time.monotonic() < deadline and all(each.poll() is None for each in reviewers):
            time.sleep(0.005)
        return completion("Answer: A")

    with Scripted(reply) as server:
        dataset = write_dataset(tmp_path / "sums.jsonl", sums(120))
        flags = ["--base-url", server.base_url, "--model", "m", "--concurrency", "2", "--yes"]
        command = [*COMMAND, "run", dataset, "--out", out, *flags]
        running = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while not (out.exists() and out.stat().st_size):
            assert running.poll() is None
            time.sleep(0.01)
        watching = scoreaudit.open(out)
        # Two of them are one person, and so write to one file.
        for number, name in enumerate(["first", "first", "second"]):
            command = [sys.executable, "-c", REVIEWER, out, name, str(number)]
            reviewers.append(subprocess.Popen(command))
        while any(each.poll() is None for each in (running, *reviewers)):
            watching.refresh()
            time.sleep(0.05)
    assert [each.returncode for each in (running, *reviewers)] == [0] * 4
    watching.refresh()
    for audit in (watching, scoreaudit.open(out)):
        assert (observed(audit), audit.not_sent, audit.warnings) == ((30, 120), 0, [])
        entries = audit.table.entries(0)
        assert len({entry.name for entry in entries}) == 60
        assert [entry.sequence for entry in entries] == list(range(1, 61))


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_two_clones_merge_without_a_conflict(tmp_path):
    def git(clone, *arguments):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.org"]
        subprocess.run(["git", "-C", clone, *identity, *arguments], check=True, capture_output=True)

    def commit(clone):
        git(clone, "add", ".")
        git(clone, "commit", "-m", "work")

    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    write(ours / "run.jsonl", map(record, range(3)))
    git(ours, "init")
    commit(ours)
    git(tmp_path, "clone", ours, theirs)
    for clone, item in ((ours, 0), (theirs, 1)):
        scoreaudit.open(clone / "run.jsonl", reviewer="first").review([item], answer="B")
        commit(clone)
    git(ours, "pull", "--no-rebase", "--no-edit", theirs)
    assert answers(scoreaudit.open(ours / "run.jsonl")) == {"0": "B", "1": "B", "2": "A"}
