"""The one family of exceptions, and the one warning, that tprnet raises."""

import warnings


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
    warnings.warn(message, TprnetWarning, stacklevel=3)
