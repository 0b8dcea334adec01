"""From the copies that were found to rules. The learner fits one to the commonest shape, and again to what is left."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import torch

from tprnet.analysis.kinds import kind
from tprnet.analysis.sentences import sentence
from tprnet.datasets.corpus import Corpus
from tprnet.datasets.dataset import prepare
from tprnet.discovery.found import Pattern
from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import Segments
from tprnet.grammar.prosody import annotate
from tprnet.grammar.rules import Rule
from tprnet.learning.fit import sharpened
from tprnet.learning.proposing.descent import Progress

_OTHER = "other copies"
_FITS = 8  # at most
_EXAMPLES = 3
_PAIRS = 24  # for each fit
Pair = tuple[Segments, Segments]


class Copy(NamedTuple):
    number: int  # of the word in the list
    word: Segments
    probability: float
    start: int
    copied: int
    fixed: int
    template: int
    before: bool  # whether the first of the two is the copy
    attested: bool

    @property
    def base(self) -> Segments:
        cut = self.start + self.copied * (not self.before)
        return self.word[:cut] + self.word[cut + self.copied + self.fixed :]

    def cores(self, inventory: Inventory) -> list[Pair]:
        """The base and the word, without the affixes outside the copy and with them; the likelier first."""
        word, base, gap, end = self.word, self.base, self.start + self.copied, self.start + 2 * self.copied + self.fixed
        inner = (base[self.start :], word[self.start :]) if self.before else (base[:gap], word[:end])
        if self.fixed == 1 and inventory.class_of(word[gap]) == "mark":  # `buku-bukune` has a suffix on a whole copy
            return [(base[self.start : gap], word[self.start : end]), inner, (base, word)]
        # Round an infix, the copy takes the word's first consonant. In an echo word, that consonant is what changes.
        whole = self.start and self.fixed and (word[0] == word[gap] or end == len(word))
        return [(base, word), inner][:: 1 if whole else -1]


def find_patterns(copies: Sequence[Copy], inventory: Inventory, progress: Progress) -> tuple[list[str], list[Pattern]]:
    """The name of each copy's pattern; and the patterns, the commonest first."""
    cores, places = [copy.cores(inventory) for copy in copies], cache(lambda base: annotate(base, inventory))
    groups: dict[tuple[int, bool], list[int]] = defaultdict(list)
    for at, copy in enumerate(copies):
        groups[copy.template, copy.before].append(at)

    def derives(rule: Rule, base: Segments, word: Segments) -> bool:
        return tuple(each.segment for each in rule.write(base, places(base), inventory)) == word

    names, patterns, kinds = [_OTHER] * len(copies), list[Pattern](), Counter[str]()
    for _ in range(min(_FITS, len(groups))):
        left = {key: [at for at in own if names[at] == _OTHER] for key, own in groups.items()}
        del groups[key := max(left, key=lambda each: len(left[each]))]
        if len(pairs := list(dict.fromkeys(cores[at][0] for at in left[key]))) < 1 + bool(patterns):
            break
        pairs = pairs[:: len(pairs) // _PAIRS + 1]
        rule = sharpened(prepare(Corpus.of(pairs), inventory), torch.device("cpu"), progress)
        right = [base for base, word in pairs if derives(rule, base, word)]
        if 2 * len(right) > len(pairs) and any(span.reduplicant for span in rule.spans):
            kinds[name := kind(rule, right, inventory)] += 1
            name += f" ({kinds[name]})" * (kinds[name] > 1)
            own = [
                at for at, its in enumerate(cores) if names[at] == _OTHER and any(derives(rule, *two) for two in its)
            ]
            for at in own:
                names[at] = name
            plain = sorted((copies[at] for at in own), key=lambda each: not derives(rule, each.base, each.word))
            patterns.append(Pattern(name, len(own), _examples(plain, inventory), rule, sentence(rule, inventory)))
    patterns.sort(key=lambda each: -each.count)
    if rest := [copy for copy, name in zip(copies, names, strict=True) if name == _OTHER]:
        patterns.append(Pattern(_OTHER, len(rest), _examples(rest, inventory), None, "No one rule describes these"))
    return names, patterns


def _examples(copies: list[Copy], inventory: Inventory) -> tuple[tuple[str, str], ...]:
    """Of the first few, those with attested bases of an ordinary length, which begin differently."""
    ranked = sorted(copies[: 4 * _EXAMPLES], key=lambda each: (not each.attested, abs(len(each.base) - 5)))
    firsts = {each.base[0]: each for each in ranked[::-1]}
    chosen = sorted(ranked, key=lambda each: firsts[each.base[0]] is not each)[:_EXAMPLES]
    return tuple((inventory.spell(each.base), inventory.spell(each.word)) for each in chosen)
