"""The ways to train."""

from dataclasses import dataclass
from typing import Literal

from tprnet.errors import InputError


@dataclass(frozen=True)
class Recipe:
    """`Recipe()` is the default. A step is one minibatch, which Wilson's code calls an epoch."""

    loss: Literal["marginal", "blended"] = "marginal"
    restarts: int = 16
    steps: int = 60  # at most; the marginal loss stops once the pairs are derived
    batch_size: int = 24
    rate: float = 1.0
    scanner_penalty: float = 0.1  # L1, against the summed loss of a minibatch
    affix_penalty: float = 0.0  # on the affix's expected length, against the mean loss
    rounding: bool = True  # round scanners to landmarks and blends to segments (marginal loss only)
    growth: bool = True  # wider chains, changed segments and several rules (marginal loss only)

    def __post_init__(self) -> None:
        if self.loss not in ("marginal", "blended"):
            raise InputError(f"The loss must be 'marginal' or 'blended', not {self.loss!r}.")
        if min(self.restarts, self.steps, self.batch_size) < 1 or not self.rate > 0:
            raise InputError("A recipe's restarts, steps, batch size and rate must be positive.")

    @property
    def grows(self) -> bool:
        return self.growth and self.loss == "marginal"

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
    "paper": Recipe(
        "blended", 1, 1000, 40, rate=0.1, scanner_penalty=0, affix_penalty=0.001, rounding=False, growth=False
    ),
}
