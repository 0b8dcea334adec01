"""The largest input that tprnet takes. docs/errors.md gives the cost at each limit."""

from tprnet.errors import LimitError

ROWS = 1_000_000
FILE_BYTES = 200_000_000
TRAINING_STEM = 200
TRAINING_OUTPUT = 800
PREDICTED_STEM = 1_000
PREDICTED_WORD = 4_000
DISCOVERY_WORDS = 300_000
DISCOVERY_SEGMENTS = 3_000_000
INVENTORY = 2_000
RULES = 1_000
PIECES = 32
PROCESSES = 100
DERIVED_WORD = PIECES * (PREDICTED_STEM + TRAINING_OUTPUT)


def check(size: int, limit: int, what: str, remedy: str) -> None:
    """Refuse `size` if it is past `limit`. `what` holds a `{}` for the size."""
    if size > limit:
        raise LimitError(f"{what.replace('{}', f'{size:,}', 1)}; the limit is {limit:,}. {remedy}")
