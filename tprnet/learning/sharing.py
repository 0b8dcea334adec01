"""A second pool of candidates, in which what one rule has shown serves the others."""

from collections.abc import Container, Sequence

from tprnet.grammar.rules import Rule
from tprnet.learning.arranging import without_idle_spans, without_idle_trims
from tprnet.learning.changes import skeleton
from tprnet.learning.evidence import Evidence
from tprnet.learning.halves import recombined
from tprnet.learning.phonology import with_shared_changes
from tprnet.learning.pool import Pool

_MOST_RECOMBINED = 60
_CLEARLY_WORSE = 0.3  # the share of a rule's pairs


def sharing(
    pool: Pool, used: Sequence[Rule], exact: Container[Rule], evidence: Evidence, missed: Evidence | None
) -> Pool:
    """The pool's rules, with and without the changes that they can share.

    The halves of the rules `used`, commonest first, are also paired anew wherever that nearly derives a `missed` pair.
    Those that are `exact` serve a tag that has no exceptions.
    """
    bare = {
        rule: without_idle_trims(evidence, without_idle_spans(evidence, skeleton(rule)))
        for rule in dict.fromkeys([*used, *pool.rules])
        if rule.is_rounded
    }
    skeletons = list(bare.values())
    if missed is not None:
        paired = recombined(dict.fromkeys(bare.get(rule, rule) for rule in used[:_MOST_RECOMBINED]))
        skeletons += (rule for rule in paired if missed.derives(rule.pieces, lenient=True).any())
    skeletons = list(dict.fromkeys(skeletons))
    shared = dict(zip(skeletons, with_shared_changes(skeletons, evidence), strict=True))
    found = pool.afresh({rule: plain for plain, rule in shared.items() if rule != plain})
    found.add([*shared.values(), *skeletons, *(rule for rule in pool.rules if not rule.is_rounded)])
    for rule in filter(bare.__contains__, used):  # it keeps its own changes only if the shared ones do clearly worse
        derived = pool.derives[rule]
        lost = (derived & ~found.derives[shared[bare[rule]]]).sum()
        if lost >= (1 if rule in exact else max(2, _CLEARLY_WORSE * derived.sum())):
            found.add([rule])
    return found
