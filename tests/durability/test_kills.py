import random

import pytest

from support import crashing


@pytest.mark.parametrize(
    ("trial", "kills"),
    [
        (crashing.during_review, 3),
        (crashing.during_rerun, 1),
        (lambda folder, dice: crashing.during_indexing(folder, dice, count=1500), 1),
    ],
    ids=["review", "rerun", "indexing"],
)
def test_a_killed_process_loses_nothing(tmp_path, trial, kills):
    dice = random.Random(7)
    for _ in range(kills):
        trial(tmp_path, dice)
