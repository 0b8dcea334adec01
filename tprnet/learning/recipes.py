"""The ways to train, and every tuned number of the learner, with its reason."""

from dataclasses import dataclass
from typing import Literal

from tprnet.errors import InputError

# How much is looked at. These bound the time, and larger values gain nothing.
SAMPLE = 1500  # pairs of each tag that the search sees
EVIDENCE = 120  # pairs on which a proposal or a move is screened
ORDINARY = 32  # segments in a word; longer ones get smaller samples, and cuts near their edges only
FEW = 4  # candidates that a screening passes on; also the tests in a condition, and the steps between two checks
LENIENCE = 1, 1 / 8, 1 / 32  # the weights of a mistake in the beam for a condition; a rare context needs the least

# The grammar's bits. All other prices are counts of the choices in a catalogue.
USUAL = 0.6  # the prior on the commoner value of a two-way choice, so that ties go to how linguists put things
ITEM = 4.0  # one more case, change or process, or one more place for a condition to look at
CATEGORICAL = 0.8  # the reliability from which a case is a rule of the language, and not a rate
VARIATION = 10.0  # a rate costs about as much as a test, or a few pairs would never earn their condition
STRAY = 0.01  # so small a share of a list may be like typos, unless a condition picks it out
TENDENCIES = 12  # the most that a reader can take in
SPREAD = 0.7  # of a tendency's weight, in log odds
HEDGE = 0.25  # the share of its test's bits that a tendency pays: a weight that is held near 0 risks little
SLACK = 5.0  # bits by which a rival may be longer than the best grammar

# Proposals.
EDIT, SLIGHT = 0.15, 0.7  # the odds of an edit within a copy, and of one that touches only a diacritic or a mark
FLOOR = 0.3  # a pair below this share of the mean likelihood stops pulling, so that a typo does not bend the rule
LEAN = 2.0  # the starting logit that favours an edge, where most cuts are; doubled, that of what a scanner counts

# Analogy.
SOURCES = 12  # other cells that a cell may be built on
LIKENESS = 0.7  # each segment that two forms share at an edge adds this to the log of an exemplar's weight
FAINT = 0.03  # the confidence below which proposals hardly differ, and a share is not listed
TRUST = 0.6  # the power that the gate's shares are raised to, for it was fitted to these same cells


@dataclass(frozen=True)
class Recipe:
    """`Recipe()` is the default. A step is one minibatch, which Wilson's code calls an epoch."""

    loss: Literal["marginal", "blended"] = "marginal"
    restarts: int = 16  # one start in four finds a hard rule
    steps: int = 60  # at most; the marginal loss stops once the pairs are derived or the cuts are still
    batch_size: int = 24
    rate: float = 1.0
    scanner_penalty: float = 0.1  # L1, against the summed loss of a minibatch
    affix_penalty: float = 0.0  # on the affix's expected length, against the mean loss
    rounding: bool = True  # round scanners to landmarks and blends to segments (marginal loss only)
    growth: bool = True  # wider chains, processes and several rules (with rounding only)
    noise: float = 0.3  # the spread of the starting weights
    counts_vowels: bool = True  # whether the scanners start out counting vowels (blended loss only)
    warm_up: float = 0.0  # the share of the steps over which the next three fade out (blended loss only)
    blur: float = 1.0  # the width, in roles, by which a copy may miss and still earn something
    decay: float = 0.7  # each role's weight, relative to the one before: a word's start is learned first
    by_identity: bool = True  # score a blend by its share of the right segment, which never saturates
    without: tuple[str, ...] = ()  # moves and kinds of proposal that are switched off

    def __post_init__(self) -> None:
        if self.loss not in ("marginal", "blended"):
            raise InputError(f"The loss must be 'marginal' or 'blended', not {self.loss!r}.")
        if min(self.restarts, self.steps, self.batch_size) < 1 or not self.rate > 0:
            raise InputError("A recipe's restarts, steps, batch size and rate must be positive.")
        if not (0 <= self.warm_up <= 1 and 0 < self.decay <= 1 and self.blur >= 0 and self.noise >= 0):
            raise InputError("A recipe's warm-up and decay must lie between 0 and 1, its blur and noise from 0 up.")

    @property
    def rounds(self) -> bool:
        return self.rounding and self.loss == "marginal"

    @property
    def grows(self) -> bool:
        return self.growth and self.rounds

    @staticmethod
    def named(recipe: "str | Recipe") -> "Recipe":
        if isinstance(recipe, Recipe):
            return recipe
        if recipe not in RECIPES:
            raise InputError(f"There is no recipe {recipe!r}. Choose {', '.join(RECIPES)}.")
        return RECIPES[recipe]


RECIPES = {
    "default": Recipe(),
    "single-rule": Recipe(growth=False),
    "unrounded": Recipe(steps=100, batch_size=40, rounding=False, growth=False),
    # Wilson's settings, but for the noise and the warm-up, which his paper leaves open.
    "paper": Recipe("blended", 1, 1000, 40, 0.1, 0, 0.001, rounding=False, growth=False, noise=0.1, warm_up=0.5),
}
