"""Guessing the stems from which a rule might have written a word. Only applying the rule confirms a guess."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain, combinations, islice, product

from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import Segments
from tprnet.grammar.changes import Delete
from tprnet.grammar.landmarks import END, START, Cut
from tprnet.grammar.rules import Affix, Grammar, Rule, Span, is_base

_MOST_UNDONE = 64
Rewrite = tuple[Segments, Segments]  # some segments before the processes, and after


def guessed_stems(
    rule: Rule,
    word: Segments,
    inventory: Inventory,
    lost: Callable[[Cut, Cut], Sequence[Segments]],
    processed: bool = False,
) -> Iterator[Segments]:
    """`lost` gives what a stem may have had between two cuts, where the rule's base leaves a stretch out."""
    base = [piece for piece in rule.spans if is_base(piece)] or [Span()]
    ends = [START, *(cut for span in base for cut in (span.start, span.end)), END]
    gaps = list(zip(ends[::2], ends[1::2], strict=True))
    losses = [lost(left, right) if left != right else [()] for left, right in gaps]
    whole = all(left == right for left, right in gaps) and not rule.changes and not processed
    for parts in _divisions(rule, word, whole):
        kept = [_undone(p, part, inventory) for p, part in zip(rule.pieces, parts, strict=True) if is_base(p)]
        for missing, shown in product(product(*losses), product(*kept or [[word]])):
            yield tuple(chain(*chain.from_iterable(zip(missing, shown, strict=False)), missing[-1]))


def rewrites(grammar: Grammar, stems: Iterable[Segments], inventory: Inventory) -> list[Rewrite]:
    """What the processes together do to the bases and affixes of some stems, the commonest first."""
    found: Counter[Rewrite] = Counter()
    rules = [grammar.rules[number] for number in dict.fromkeys(case.rule for case in grammar.cases)][:_MOST_UNDONE]
    for stem, rule in product(stems, rules):
        first, *later = grammar.derive(rule, stem, inventory)
        for tag, start, end, left, right in (
            SequenceMatcher(None, first, later[-1], autojunk=False).get_opcodes() if later else ()
        ):
            if tag != "equal" and (start == end or any(rule.morphs[each.piece] != "copy" for each in first[start:end])):
                found[tuple(w.segment for w in first[start:end]), tuple(w.segment for w in later[-1][left:right])] += 1
    return [rewrite for rewrite, _ in found.most_common(4 * _MOST_UNDONE)]


def unprocessed(word: Segments, known: Sequence[Rewrite]) -> Iterator[Segments]:
    """What a word may have been before the processes: with one rewrite undone, with two, or with all that can be."""
    sites = [
        (at, at + len(new), old) for old, new in known for at in range(len(word) + 1) if word[at : at + len(new)] == new
    ]
    sites = sorted(sites[: 4 * _MOST_UNDONE])
    pairs = islice(
        (two for two in combinations(sites, 2) if two[0][1] < two[1][1] and two[0][1] <= two[1][0]), 4 * _MOST_UNDONE
    )
    every: list[tuple[int, int, Segments]] = []
    for site in sorted(sites, key=lambda site: (site[0], -site[1])):
        every += [site] * (site[0] < site[1] and (not every or every[-1][1] <= site[0]))
    for chosen in (*zip(sites), *pairs, every):
        undone = word
        for start, end, old in reversed(chosen):
            undone = undone[:start] + old + undone[end:]
        yield undone


def _undone(span: Span, part: Segments, inventory: Inventory) -> list[Segments]:
    """The stretches of a stem that the span's changes may have made into `part`. Deleted marks stay lost."""
    operations = [change.operation for change in span.changes if not isinstance(change.operation, Delete)]
    if not operations:
        return [part]
    sources = {
        new: [s for s in inventory.segments if s != new and any(op.apply(s, inventory) == new for op in operations)]
        for new in set(part)
    }
    return [part, *islice(product(*([*sources[segment], segment] for segment in part)), _MOST_UNDONE)]


def _divisions(rule: Rule, word: Segments, copies_recur: bool) -> Iterator[tuple[Segments, ...]]:
    """The ways to share a word out among a rule's pieces. With `copies_recur`, a copy's text is also elsewhere."""
    codes = {segment: chr(number) for number, segment in enumerate(dict.fromkeys(word))}
    text = "".join(map(codes.__getitem__, word))

    def rest(number: int, at: int) -> Iterator[tuple[Segments, ...]]:
        if number == len(rule.pieces):
            yield from [()] * (at == len(word))
            return
        piece = rule.pieces[number]
        ends: range | list[int] = range(at if number + 1 < len(rule.pieces) else len(word), len(word) + 1)
        if isinstance(piece, Affix):
            ends = [at + len(piece.segments)] * (word[at : at + len(piece.segments)] == piece.segments)
        for end in ends:
            # Where a copy is set into the base, the base has its first or its last half whole.
            half = (end - at + 1) // 2
            if (
                copies_recur
                and piece.reduplicant
                and isinstance(piece, Span)
                and not any(
                    part in text[:at] or part in text[end:] for part in (text[at : at + half], text[end - half : end])
                )
            ):
                continue
            yield from ((word[at:end], *others) for others in rest(number + 1, end))

    return rest(0, 0)
