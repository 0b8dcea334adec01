"""Changes that a grammar's rules share, learned from the pairs of all of them at once."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from jaxtyping import Bool, Float, Int

from tprnet.forms.encoding import FIRST_SEGMENT
from tprnet.grammar.changes import Change
from tprnet.grammar.rules import Affix, Rule, Span
from tprnet.learning import costs
from tprnet.learning.changes import Domain, Tokens, alignment, changed
from tprnet.learning.evidence import DERIVED, Evidence

Site = Hashable  # a kind of span, which many rules may have
_LENIENCE = 0.25  # the power of a near miss's fit, when words are shared out among rules
_SPOILED = 2.0  # bits for a pair that a change spoils, beyond the code for where it fails
_CHANCE = 2.0  # more bits for each test, as a search among many finds some by chance


def with_shared_changes(skeletons: Sequence[Rule], evidence: Evidence) -> list[Rule]:
    """Each of some rules with the changes that pay over all of them, in the spans where those can act."""
    taken = _assigned(skeletons, evidence)
    columns, first = [], 0  # pieces are numbered through all the rules
    members: dict[tuple[Site, float], list[int]] = defaultdict(list)
    for number in np.unique(taken).tolist():
        rule, aligned = skeletons[number], alignment(skeletons[number], evidence)
        columns.append(aligned[:, taken[aligned[0]] == number] + [[0], [0], [first], [0]])
        for piece in range(len(rule.pieces)):
            for site in _sites(rule, piece):
                members[site].append(first + piece)
        first += len(rule.pieces)
    # Of the sites that hold the same spans here, the cheapest stands for all.
    sites = {tuple(pieces): site for site, pieces in sorted(members.items(), key=lambda item: -item[0][1])}

    # The cells of one stem are not independent witnesses.
    _, stem_of, cells = np.unique(evidence.stem_symbols, axis=0, return_inverse=True, return_counts=True)
    bits = costs.NEAR_MISS / np.sqrt(cells[stem_of.ravel()])
    tokens = Tokens(evidence, np.concatenate(columns, axis=1), np.ones(len(taken), dtype=bool), bits, _CHANCE)
    domains = [Domain(np.isin(tokens.piece, pieces), price, site) for pieces, (site, price) in sites.items()]
    learned = [(e.change, e.domain.site, _acts(e.change, evidence)) for e in tokens.learn(domains, _variable_gain)]

    def spans(rule: Rule, site: Site, acts: Bool[np.ndarray, "word place"]) -> list[int]:
        return [
            number
            for number, span in enumerate(rule.pieces)
            if isinstance(span, Span) and site in dict(_sites(rule, number)) and (acts & evidence.inside(span)).any()
        ]

    return [changed(rule, [(change, spans(rule, site, acts)) for change, site, acts in learned]) for rule in skeletons]


def _sites(rule: Rule, number: int) -> Iterator[tuple[Site, float]]:
    """The kinds of span that a piece is, with the bits that name each."""
    span = rule.pieces[number]
    if not isinstance(span, Span):
        return
    role = "copy" if span.reduplicant else "base"
    yield role, 0.5
    yield "anywhere", 2.0
    yield "later" if number else "first", 1.5  # the first piece is a prefix's copy, but an infix's base
    if not span.reduplicant and any(other.reduplicant for other in rule.spans):
        yield "base of a copy", 2.0
    for side, beside in (("after", rule.pieces[:number][-1:]), ("before", rule.pieces[number + 1 :][:1])):
        if beside and isinstance(beside[0], Affix):
            yield (role, side), 2.5
            yield (role, side, beside[0].segments), 6.0
    yield (role, span.start, span.end), 5.0
    yield (rule, number), 7.0


def _assigned(rules: Sequence[Rule], evidence: Evidence) -> Int[np.ndarray, "word"]:
    """The rule that best accounts for each word. A common one that needs a change beats a rare one that does not."""
    fits = np.array([evidence.fit_of(rule.pieces, lenient=True) for rule in rules])
    near = (fits > DERIVED) * fits**_LENIENCE
    usage = fits.sum(axis=1) * 2 ** (-0.1 * np.array([costs.rule_bits(rule) for rule in rules]))
    for _ in range(3):
        taken = (usage[:, None] * near).argmax(axis=0)
        usage = np.bincount(taken, fits[taken, evidence.words], len(rules)) + 1e-3
    return taken


def _variable_gain(sums: Float[np.ndarray, "2 *option"], strictness: float) -> Float[np.ndarray, "*option"]:
    """A change may fail for a minority. Coding which costs less than a test that rules out a pair or two."""
    mended, spoiled = np.maximum(sums, 0) / costs.NEAR_MISS
    spoiled = strictness * spoiled
    gain = costs.NEAR_MISS * mended - costs.outcome_bits(mended, spoiled) - _SPOILED * spoiled
    return np.minimum(gain, 2 * costs.NEAR_MISS * (mended - spoiled))


def _acts(change: Change, evidence: Evidence) -> Bool[np.ndarray, "word place"]:
    """The stems' segments that a change would alter."""
    inventory, stems = evidence.symbols.inventory, evidence.reading
    altered = [False] * FIRST_SEGMENT + [change.operation.apply(old, inventory) != old for old in inventory.segments]
    return stems.meets([change.when], len(stems.roles))[:, 1:-1, 0].cpu().numpy() & np.take(
        altered, evidence.stem_symbols
    )
