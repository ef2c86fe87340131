"""Small record files, and the real command in a process of its own."""

import json
import subprocess
import sys

import numpy as np

CHOICES = ["القاهرة", "الرباط", "مسقط", "تونس"]
PAGE = "<html><head><title>502 Bad Gateway</title></head></html>"
COMMAND = [sys.executable, "-m", "scoreaudit"]


def record(number, response="A", **fields):
    question = f"السؤال {number}"
    listed = "".join(f"\n{label}. {text}" for label, text in zip("ABCD", CHOICES, strict=True))
    item = {"id": number, "question": question, "choices": CHOICES, "gold": "A"}
    return item | {"prompt": question + listed, "model": "m", "response": response} | fields


def lines(records):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records).encode()


def write(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(lines(records))
    return path


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def varied(count):
    """Every kind of line, with subjects that first appear late."""
    replies = ["A", "الإجابة: ب", PAGE, "", "Hard to say", "The answer is (C) " + "because " * 30]
    return [
        record(n, replies[n % 6], subject=f"s{n * 7 // count}", time=1.7e9 + n * (n % 5 > 0))
        for n in range(count)
    ]


def answers(audit):
    return {each.id: each.answer for each in audit.records()}


def observed(audit):
    view = audit.score().views["model_observed"]
    return view.correct, view.of


def assert_same_index(one, other):
    assert (one.extent.sha256, one.extent.lines) == (other.extent.sha256, other.extent.lines)
    assert one.extent.skipped == other.extent.skipped
    for name, column in one.columns.items():
        if name in one.extent.texts:
            ours, theirs = (
                [i.extent.texts[name][c] for c in i.columns[name]] for i in (one, other)
            )
            assert ours == theirs, name
        else:
            np.testing.assert_array_equal(column, other.columns[name], name)


def run(*arguments, limit=None, **options):
    """`limit` is a resource's name and its size, as in ("FSIZE", 4096)."""

    def apply_limit():
        import resource

        resource.setrlimit(getattr(resource, f"RLIMIT_{limit[0]}"), (limit[1], limit[1]))

    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        preexec_fn=apply_limit if limit else None,
        timeout=120,
        **options,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    return done
