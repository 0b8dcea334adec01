"""The untrained rules that learning starts from."""

import numpy as np
import torch

from tprnet.errors import InputError
from tprnet.forms import limits
from tprnet.forms.inventory import Inventory, identity
from tprnet.grammar.landmarks import COUNTS, END, START, WINDOW, Weights
from tprnet.grammar.rules import Affix, Grammar, Rule, Span
from tprnet.layers import AffixLayer, Network, RuleLayer, Scanner
from tprnet.learning.catalogues import counted
from tprnet.learning.recipes import FEW, LEAN, Recipe


def paper_chain(inventory: Inventory, room: int) -> Rule:
    """`stem[:pivot] + stem[start:site] + affix + stem[site:end] + stem[pivot:]`"""
    pivot, start, site, end = map(Weights, ("pivot", "start", "site", "end"))
    reduplicant = (Span(start, site, True), _blank_affix(inventory, room, True), Span(site, end, True))
    return Rule((Span(START, pivot), *reduplicant, Span(pivot, END)))


def wide_chain(inventory: Inventory, room: int, spans: int) -> Rule:
    """Spans with free ends, and an affix before, between and after them."""
    affix = _blank_affix(inventory, room, False)
    free = [Span(Weights(f"start {number}"), Weights(f"end {number}")) for number in range(1, spans + 1)]
    return Rule((affix, *(piece for span in free for piece in (span, affix))))


def untrained(inventory: Inventory, room: int, random: np.random.Generator) -> Network:
    """A network of the paper's rule with random weights, whose scanners read every property."""
    if not inventory.segments:
        raise InputError("The inventory is empty. List the language's segments.")
    limits.check(len(inventory), limits.INVENTORY, "The inventory has {} segments", "Use fewer.")
    network = Network(Grammar((paper_chain(inventory, room),)), inventory, readable(inventory, detailed=True))
    randomise(network.rules[0], inventory, random, Recipe())
    return network


def readable(inventory: Inventory, detailed: bool = False) -> tuple[str, ...]:
    """The properties that scanners read in training; `detailed` adds features and identities."""
    details = (*inventory.feature_names, *map(identity, inventory.segments)) if detailed else ()
    return tuple(dict.fromkeys(("start", "end", *counted(inventory), *details)))


@torch.no_grad()
def randomise(rule: RuleLayer, inventory: Inventory, random: np.random.Generator, recipe: Recipe) -> None:
    for module in rule.modules():
        if isinstance(module, Scanner):
            module.weights.copy_(torch.from_numpy(_starting_weights(module, inventory, random, recipe)))
        elif isinstance(module, AffixLayer):
            for logits in (module.blend_logits, module.length_logits):
                logits.copy_(torch.from_numpy(random.normal(0, recipe.noise, logits.shape)))


def weight_costs(scanner: Scanner, inventory: Inventory) -> np.ndarray:
    """Each weight's share of the L1 penalty: none for what is counted, and double for details."""
    plain = readable(inventory)
    named = (name.partition(":") for name in scanner.names)
    return np.array(
        [0 if slot in COUNTS else 2 if slot in WINDOW and what not in plain else 1 for slot, _, what in named]
    )


def _starting_weights(
    scanner: Scanner, inventory: Inventory, random: np.random.Generator, recipe: Recipe
) -> np.ndarray:
    """Small noise. Most scanners begin by counting vowels, and most lean toward one edge of the word."""
    restarts, cuts, size = scanner.weights.shape
    weights = random.normal(0, recipe.noise, (restarts * cuts, size))
    rows, column = np.arange(restarts * cuts), scanner.columns
    if recipe.loss == "blended":
        for slot in COUNTS if recipe.counts_vowels and "vowel" in scanner.properties else ():
            weights[:, [column[f"{slot}:segment"], column[f"{slot}:vowel"]]] += -2 * LEAN, 4 * LEAN
        return weights.reshape(restarts, cuts, size)
    weights *= weight_costs(scanner, inventory) == 1
    edges = random.choice([column["left:start"], column["right:end"]], len(rows))
    weights[rows, edges] += LEAN * (random.integers(FEW, size=len(rows)) > 0)
    special = [unit for unit in ("stressed", "root vowel") if unit in scanner.properties]
    units = random.choice(["vowel"] * FEW * ("vowel" in scanner.properties) + ["segment"] + special * 2, len(rows))
    for slot in COUNTS:
        weights[:, column[f"{slot}:segment"]] = -2 * LEAN
        weights[rows, [column[f"{slot}:{unit}"] for unit in units]] += 4 * LEAN
    return weights.reshape(restarts, cuts, size)


def _blank_affix(inventory: Inventory, room: int, reduplicant: bool) -> Affix:
    return Affix((), reduplicant, (0.0,) * (room + 1), ((0.0,) * len(inventory),) * room)
