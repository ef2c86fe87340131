"""Each test's share of the chance that a clean run raises any finding: under 1% in all.

A test that looks at many subjects, labels or stretches divides its share among them. A block rate
that drifts is the faintest signal that has to be caught, so it gets the most.
"""

BLOCK_TREND = 0.007
FAILURE_TREND = 0.0005
# For each of blocks and failures: a change that is not a trend, or a trend of a few points.
OTHER_DRIFT = 0.0001
INCIDENT = 0.0005
MODERATION = 0.0005
POSITION_BIAS = 0.0005
