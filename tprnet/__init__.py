"""Learn reduplication from a few dozen pairs, with an interpretable tensor-product network."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tprnet.errors import InputError, LimitError, ModelFileError, NotFittedError, TprnetError, TprnetWarning

if TYPE_CHECKING:
    from tprnet.analysis.analysis import Analysis
    from tprnet.datasets.corpus import Corpus
    from tprnet.discovery.finding import discover
    from tprnet.files.reading import load_corpus, read_corpus
    from tprnet.files.words import read_words
    from tprnet.grammar.rules import Grammar
    from tprnet.learning.recipes import Recipe
    from tprnet.net import ReduplicationNet

__version__ = "0.7.0"
__all__ = [
    "Analysis",
    "Corpus",
    "Grammar",
    "InputError",
    "LimitError",
    "ModelFileError",
    "NotFittedError",
    "Recipe",
    "ReduplicationNet",
    "TprnetError",
    "TprnetWarning",
    "discover",
    "load_corpus",
    "read_corpus",
    "read_words",
]

# Imported on first use, so that `tprnet --help` and the torch-free packages do not wait for torch.
_HOMES = {
    "Analysis": "tprnet.analysis.analysis",
    "Corpus": "tprnet.datasets.corpus",
    "Grammar": "tprnet.grammar.rules",
    "Recipe": "tprnet.learning.recipes",
    "ReduplicationNet": "tprnet.net",
    "load_corpus": "tprnet.files.reading",
    "read_corpus": "tprnet.files.reading",
    "read_words": "tprnet.files.words",
    "discover": "tprnet.discovery.finding",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tprnet' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
