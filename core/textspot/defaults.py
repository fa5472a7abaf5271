"""Thresholds that the command line shows without loading the engine."""

DEFAULT_MIN_SCORE = 0.5
DEFAULT_READ_SCORE = 0.78
DEFAULT_RATE = 4.0  # frames a second, so a word that shows for half a second is seen twice
FAINT_SCORE = 0.01  # Below this, a scorer need give only each query's best match in a frame.
