"""Kills real processes at random moments, and checks what the next open finds.

Each trial returns how much had been acknowledged or stored, and whether a write was torn.
"""

import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import scoreaudit
from support.endpoints import Scripted, completion
from support.storage import (
    COMMAND,
    PAGE,
    answers,
    assert_same_index,
    observed,
    record,
    varied,
    write,
)

_RECORDS = 300
_IN_FLIGHT = 4
# It says what it is about to do, and then that it is done.
_REVIEWER = """
import os, random, sys
import scoreaudit
audit, dice = scoreaudit.open(sys.argv[1]), random.Random(sys.argv[2])
while True:
    start = dice.randrange(len(audit))
    end, answer = min(start + dice.choice([1, 1, 1, 200]), len(audit)), dice.choice("ABCD")
    os.write(1, f"{start} {end} {answer}\\n".encode())
    audit.review(range(start, end), answer=answer)
    os.write(1, b"done\\n")
    if dice.random() < 0.2:
        os.write(1, b"undo\\n")
        audit.undo()
        os.write(1, b"done\\n")
"""


def during_review(folder, dice):
    path = folder / "reviewed.jsonl"
    if not path.exists():
        write(path, map(record, range(_RECORDS)))
    states = [answers(scoreaudit.open(path))]
    command = [sys.executable, "-c", _REVIEWER, path, str(dice.random())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        said = [process.stdout.readline() for _ in range(dice.randrange(1, 40))]
        time.sleep(dice.uniform(0, 0.02))
        assert process.poll() is None
        process.kill()
        said += process.stdout.readlines()
    for words in (line.split() for line in said if line != "done\n"):
        if words == ["undo"]:
            states.append(states[-2])
        else:
            rows = map(str, range(int(words[0]), int(words[1])))
            states.append(states[-1] | dict.fromkeys(rows, words[2]))
    audit = scoreaudit.open(path)
    # The action under way is there whole, or not at all.
    assert answers(audit) in states[-1 if said[-1] == "done\n" else -2 :]
    return said.count("done\n"), _torn(audit)


def during_rerun(folder, dice):
    count, moment = 60, threading.Event()
    kill_after = dice.randrange(1, count - _IN_FLIGHT)

    def reply(_):
        if len(server.bodies) >= kill_after:
            moment.set()
        return completion("Answer: A")

    with Scripted(reply) as server:
        path = write(folder / f"{dice.random()}.jsonl", (record(n, PAGE) for n in range(count)))
        command = [*COMMAND, "rerun", path, "--yes", "--base-url", server.base_url]
        command += ["--concurrency", str(_IN_FLIGHT)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as it:
            assert moment.wait(60)
            time.sleep(dice.uniform(0, 0.003))
            it.kill()
        audit = scoreaudit.open(path)
        stored, torn = observed(audit)[0], _torn(audit)
        assert stored >= len(server.bodies) - _IN_FLIGHT
        subprocess.run(command, capture_output=True, check=True)
    audit.refresh()
    assert observed(audit) == (count, count)
    assert {each.attempts for each in audit.records()} == {2}
    return stored, torn


def during_indexing(folder, dice, count=15_000):
    path = folder / "indexed.jsonl"
    if not path.exists():
        write(path, varied(count))
    cache = Path(os.environ["SCOREAUDIT_HOME"], "cache")
    command = [*COMMAND, "score", path]
    shutil.rmtree(cache, ignore_errors=True)
    started = time.monotonic()
    subprocess.run(command, capture_output=True, check=True)
    seconds = time.monotonic() - started
    expected = scoreaudit.open(path).sources[0].indexed
    shutil.rmtree(cache)
    while not _killed_within(command, dice.uniform(0.2, 1) * seconds):
        shutil.rmtree(cache, ignore_errors=True)
    audit = scoreaudit.open(path)
    assert len(audit) == count and not audit.warnings
    assert_same_index(audit.sources[0].indexed, expected)
    return count, False


def _killed_within(command, seconds):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            process.kill()
            return True
    return False


def _torn(audit):
    assert all("cut short" in text or "bad line" in text for text in audit.warnings)
    return bool(audit.warnings)


TRIALS = {"review": during_review, "rerun": during_rerun, "indexing": during_indexing}
