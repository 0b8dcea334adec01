"""The synthetic languages and the measurement that the experiments of Nelson et al. share."""

from functools import lru_cache

from benchmarks.harness import Record
from benchmarks.models import fit_and_score
from tprnet.datasets.corpus import Corpus
from tprnet.transducers import Language, pattern

LANGUAGES = {"small": (10, 9), "large": (26, 15)}  # inventory size and longest stem
TRAIN, TEST = 7000, 3000


@lru_cache(maxsize=4)
def dataset(name: str, size: int, longest: int, seed: int, quick: bool) -> tuple[Corpus, Corpus]:
    """Training and test pairs with no stem in common."""
    train, test = (70, 20) if quick else (TRAIN, TEST)
    corpus = pattern(name).corpus(train + test, Language(size, 3, longest), seed)
    return corpus[:train], corpus[train:]


def measure(model: str, name: str, size: int, longest: int, pairs: int, seed: int, quick: bool, device: str) -> Record:
    train, test = dataset(name, size, longest, seed, quick)
    return fit_and_score(model, train[:pairs], {"test": test}, seed, device, quick)
