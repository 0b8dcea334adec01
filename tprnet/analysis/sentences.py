"""A rule as a sentence of a grammar."""

import re
from collections.abc import Sequence
from itertools import groupby

from tprnet.analysis import terms
from tprnet.analysis.alternations import in_words
from tprnet.forms.inventory import Inventory
from tprnet.forms.letters import HALF_SPACE
from tprnet.grammar.changes import Change
from tprnet.grammar.landmarks import END, START, Cut, Landmark
from tprnet.grammar.rules import Affix, Piece, Rule, Span, is_base


def sentence(rule: Rule, inventory: Inventory, with_changes: bool = True) -> str:
    """
    >>> sentence(Rule((Span(START, Landmark("after"), reduplicant=True), Span())), Inventory())
    'Before the stem, add a copy of the stem up to the first vowel'
    """
    if not any(map(is_base, rule.pieces)):
        clauses = [f"in place of the stem, write {_material(rule.pieces, inventory)}"]
    else:
        clauses, previous, added = [], None, list[Piece]()
        for piece in (*rule.pieces, None):
            if piece is None or is_base(piece):
                clauses += _clauses(previous, added, piece, inventory)
                previous, added = piece, []
            else:
                added.append(piece)
    text = "; ".join([*clauses, *_changes(rule, inventory) * with_changes]) or "leave the stem unchanged"
    return text[0].upper() + text[1:]


def _clauses(before: Span | None, added: Sequence[Piece], after: Span | None, inventory: Inventory) -> list[str]:
    """What happens between two stretches of the base, or at one end of it."""
    left, right = before.end if before else START, after.start if after else END
    if left != right:
        lost = terms.stretch(left, right)
        lost = f"the stem's {lost.removeprefix('the ')}" if "stem" not in lost and "part" not in lost else lost
        return [f"replace {lost} by {_material(added, inventory)}" if added else f"drop {lost}"]
    place = "before the stem" if left == START else "after the stem" if right == END else terms.gap(left)
    return (
        [f"{place}, {'insert' if left not in (START, END) else 'add'} {_material(added, inventory)}"] if added else []
    )


def _material(pieces: Sequence[Piece], inventory: Inventory) -> str:
    """Copies and affixes in order, with echo words and doubled vowels called what they are."""
    pieces = [piece for piece in pieces if not isinstance(piece, Affix) or piece.segments]
    if len(pieces) > 2 and is_separator(pieces[0]):
        return f"{_material(pieces[:1], inventory)}, then {_material(pieces[1:], inventory)}"
    if len(pieces) > 2 and is_separator(pieces[-1]):
        return f"{_material(pieces[:-1], inventory)}, then {_material(pieces[-1:], inventory)}"
    if echo := overwriting(pieces):
        lost = terms.stretch(echo[0], echo[1])
        lost = re.sub("^the (?!part)", "its ", re.sub("^the stem", "everything", lost))
        return f"a copy with {lost} replaced by {_spelled(echo[2], inventory)}"
    phrases: list[str] = []
    for before, piece in zip([None, *pieces], pieces, strict=False):
        if isinstance(piece, Affix):
            phrases.append(_spelled(piece, inventory))
        elif isinstance(before, Span) and _doubles(before, piece):
            phrases[-1] += ", with that vowel long (doubled)"
        else:
            phrases.append(f"a copy of {terms.stretch(piece.start, piece.end)}")
    merged = ((phrase, len(list(same))) for phrase, same in groupby(phrases))
    return (
        ", then ".join(phrase + {1: "", 2: ", twice"}.get(count, f", {count} times") for phrase, count in merged)
        or "nothing"
    )


def is_separator(piece: Piece) -> bool:
    return isinstance(piece, Affix) and piece.segments in (("-",), (" ",), ("~",), (HALF_SPACE,))


def overwriting(pieces: Sequence[Piece]) -> tuple[Cut, Cut, Affix] | None:
    """If the pieces are a whole copy in which an affix stands for a stretch near the start: its cuts, and the affix."""
    first: Cut
    left: Cut
    match pieces:
        case [Affix(reduplicant=True) as affix, Span(start=right, end=last)]:
            first, left = START, START
        case [Span(start=first, end=left), Affix(reduplicant=True) as affix, Span(start=right, end=last)]:
            pass
        case _:
            return None
    near_start = isinstance(right, Landmark) and right.from_start and right not in (START, left)
    return (left, right, affix) if (first, last) == (START, END) and near_start else None


def _doubles(first: Span, second: Piece | None) -> bool:
    end = first.end
    if not (isinstance(second, Span) and isinstance(end, Landmark) and end == Landmark("after", "vowel", end.index)):
        return False
    return (second.start, second.end) == (Landmark("before", "vowel", end.index), end)


def _spelled(affix: Affix, inventory: Inventory) -> str:
    return terms.quoted(inventory.segmenter.spell_part(affix.segments))


def scope(rule: Rule, change: Change) -> str:
    """The parts of a rule that have a change."""
    names = []
    for name, reduplicant in (("the copy", True), ("the base", False)):
        kind = [span for span in rule.spans if span.reduplicant == reduplicant]
        inside = [span for span in kind if change in span.changes]
        names += (
            [name] * bool(inside) if inside == kind else [f"{terms.stretch(s.start, s.end)} in {name}" for s in inside]
        )
    return " and ".join(names)


def _changes(rule: Rule, inventory: Inventory) -> list[str]:
    groups = groupby(rule.changes, lambda change: scope(rule, change))
    return [f"in {place}, {', or else '.join(in_words(each, inventory) for each in group)}" for place, group in groups]
