"""One round of training, and the rules that its restarts propose."""

from dataclasses import dataclass, field

import numpy as np

from tprnet.grammar.rules import Rule
from tprnet.learning.proposing.descent import Progress
from tprnet.learning.proposing.restarts import Chain, Restarts
from tprnet.learning.proposing.rounding import drafts, rounded
from tprnet.learning.recipes import EVIDENCE, FEW, Recipe
from tprnet.learning.reshaping import Focus
from tprnet.tpr import SymbolEmbedding


@dataclass
class Proposer:
    recipe: Recipe
    random: np.random.Generator
    progress: Progress
    curve: list[float] = field(default_factory=list)  # the best restart's loss at each step of the first round

    def propose(self, focus: Focus, chain: Chain, focused: bool = False) -> list[Rule]:
        """Train until enough restarts derive the pairs, or their cuts are still. Few pairs need more to agree."""
        sample, recipe = focus.sample, self.recipe
        stems, outputs = sample.words(sample.stems[focus.stems]), sample.words(focus.outputs)
        symbols = (
            SymbolEmbedding(sample.inventory).to(sample.device)
            if len(sample.symbols.inventory) > len(sample.inventory)
            else sample.symbols
        )
        restarts = Restarts(stems, outputs, symbols, chain, recipe, self.random, focused)
        enough = np.clip(EVIDENCE // len(focus), 2, max(2, restarts.count // 2))
        history: list[list[int]] = []
        rules: dict[Rule, bool] = {}  # whether each derives every pair
        complete: set[int] = set()
        for step in restarts.train():
            self.progress.step()
            if step < recipe.steps and (step % FEW or not recipe.rounds):
                continue
            found = drafts(restarts.rule, focus)
            history.append([int((draft.edits <= chain.lenient).sum()) for draft in found])
            still = step == recipe.steps or (2 * step > recipe.steps and history[-3:] == history[-1:] * 3)
            for number, draft in enumerate(found if recipe.rounds else ()):
                if (
                    number not in complete
                    and (len(complete) < 2 * enough)
                    and (
                        still
                        or 2 * np.count_nonzero(draft.edits) < len(focus)
                        and history[-1][number] == max(history[-1])
                    )
                ):
                    for rule in rounded(draft, focus, chain.lenient):
                        if rule not in rules:
                            rules[rule] = not focus.edits(rule.pieces).any()
                        complete |= {number} if rules[rule] else set()
            if still or len(complete) >= enough:
                break
        # By pairs derived, and only then by loss: a near miss that derives nothing can have the best likelihood.
        best = int(np.lexsort((restarts.losses[-1].cpu().numpy(), -np.array(history[-1])))[0])
        self.curve = self.curve or [round(float(loss[best]), 4) for loss in restarts.losses]
        return list(rules) if recipe.rounds else [restarts.rule.export(best)]
