"""The one family of exceptions, and the one warning, that tprnet raises; and text made safe to show."""

import contextlib
import re
import warnings
from collections.abc import Iterator
from contextvars import ContextVar

_UNPRINTABLE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
_RIGHT_TO_LEFT_FORM = f"<?{_RIGHT_TO_LEFT}(?:[-~<> \u200c\u200d\u0300-\u036f]*{_RIGHT_TO_LEFT})*>?"
_ISOLATED = f"\u2068{_RIGHT_TO_LEFT_FORM}\u2069"
_quiet = ContextVar("quiet", default=False)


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
    if not _quiet.get():
        warnings.warn(shown(message), TprnetWarning, stacklevel=3)


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Silence tprnet's own warnings in this thread. The warning filters, which all threads share, are left alone."""
    token = _quiet.set(True)
    try:
        yield
    finally:
        _quiet.reset(token)


def shown(text: str) -> str:
    """`printable` text with each right-to-left form isolated, so that an arrow between two points the right way."""
    return printable(text if text.isascii() else re.sub(f"{_ISOLATED}|({_RIGHT_TO_LEFT_FORM})", _isolate, text))


def _isolate(found: re.Match[str]) -> str:
    return f"\u2068{found[1]}\u2069" if found[1] else found[0]


def printable(text: str, escape: str = "<U+{:04X}>") -> str:
    r"""`text` with control characters spelled out, so that they cannot steer a terminal.

    >>> printable("[pa]\x1b[0m")
    '[pa]<U+001B>[0m'
    """
    return re.sub(f"{_ISOLATED}|({_UNPRINTABLE})", lambda c: escape.format(ord(c[1])) if c[1] else c[0], text)
