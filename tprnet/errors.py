"""The one family of exceptions, and the one warning, that tprnet raises; and text made safe to show."""

import contextlib
import re
import warnings
from collections.abc import Iterator

_UNPRINTABLE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


class TprnetError(Exception):
    """Anything that tprnet refuses to do. The message names the cause and the remedy."""


class InputError(TprnetError, ValueError):
    """A file, form or option that cannot be used."""


class LimitError(InputError):
    """Input past one of the limits in `tprnet.forms.limits`."""


class ModelFileError(InputError):
    """A model or grammar file that cannot be read."""


class NotFittedError(TprnetError):
    """A model was used before `fit` or `load`."""


class TransducerError(TprnetError):
    """A transducer has no transition to take, or would never stop."""


class TprnetWarning(UserWarning):
    """Something about the data that the user should look at."""


def warn(message: str) -> None:
    warnings.warn(printable(message), TprnetWarning, stacklevel=3)


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Silence tprnet's own warnings."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", TprnetWarning)
        yield


def printable(text: str, escape: str = "<U+{:04X}>") -> str:
    r"""`text` with control characters spelled out, so that they cannot steer a terminal.

    >>> printable("[pa]\x1b[0m")
    '[pa]<U+001B>[0m'
    """
    return re.sub(_UNPRINTABLE, lambda found: escape.format(ord(found[0])), text)
