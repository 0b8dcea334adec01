"""A rule as a sentence of a grammar, and its type."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from tprnet.analysis import terms
from tprnet.forms.inventory import Inventory
from tprnet.forms.letters import HALF_SPACE
from tprnet.forms.segmenter import Segments
from tprnet.grammar.landmarks import END, START, Cut, Landmark
from tprnet.grammar.prosody import annotate
from tprnet.grammar.rules import Affix, Piece, Rule, Span, is_base

_BRIEF = 40  # characters of a change that is as quickly repeated as looked up


def shared_changes(rules: Iterable[Rule], inventory: Inventory) -> dict[str, int]:
    """The long changes that several rules have, in words, each with a number to call it by."""
    texts = Counter(text for r in rules for text in dict.fromkeys(terms.change(each, inventory) for each in r.changes))
    shared = (text for text, count in texts.items() if count > 1 and len(text) > _BRIEF)
    return {text: number for number, text in enumerate(shared, 1)}


def sentence(rule: Rule, inventory: Inventory, shared: Mapping[str, int] | None = None) -> str:
    """The changes that are `shared` go by their numbers.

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
    text = "; ".join([*clauses, *_changes(rule, inventory, shared or {})]) or "leave the stem unchanged"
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
    if len(pieces) > 2 and _is_separator(pieces[0]):
        return f"{_material(pieces[:1], inventory)}, then {_material(pieces[1:], inventory)}"
    if len(pieces) > 2 and _is_separator(pieces[-1]):
        return f"{_material(pieces[:-1], inventory)}, then {_material(pieces[-1:], inventory)}"
    if echo := _overwriting(pieces):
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


def _is_separator(piece: Piece) -> bool:
    return isinstance(piece, Affix) and piece.segments in (("-",), (" ",), ("~",), (HALF_SPACE,))


def _overwriting(pieces: Sequence[Piece]) -> tuple[Cut, Cut, Affix] | None:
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
    text = inventory.segmenter.spell_part(affix.segments)
    if text in (" ", HALF_SPACE):
        return "a space" if text == " " else "a half-space"
    return text if text.isalpha() and text not in ("a", "an", "in", "on", "the") else f"‘{text}’"


def _changes(rule: Rule, inventory: Inventory, shared: Mapping[str, int]) -> list[str]:
    clauses = []
    for change in rule.changes:
        where = [span for span in rule.spans if change in span.changes]
        names = []
        for name, reduplicant in (("the copy", True), ("the base", False)):
            kind = [span for span in rule.spans if span.reduplicant == reduplicant]
            inside = [span for span in kind if span in where]
            names += (
                [name] * bool(inside)
                if inside == kind
                else [f"{terms.stretch(s.start, s.end)} in {name}" for s in inside]
            )
        text = terms.change(change, inventory)
        clauses.append((" and ".join(names), f"make change {shared[text]}" if text in shared else text))
    return [
        f"in {place}, {', or else '.join(text for _, text in group)}"
        for place, group in groupby(clauses, lambda c: c[0])
    ]


def kind(rule: Rule, stems: Sequence[Segments], inventory: Inventory) -> str:
    """The rule's type; for a partial copy, with the shape that it most often has in `stems`."""
    if not rule.is_rounded:
        return "no short description"
    base = [number for number, piece in enumerate(rule.pieces) if is_base(piece)]
    copies = [
        (number, piece) for number, piece in enumerate(rule.pieces) if isinstance(piece, Span) and piece.reduplicant
    ]
    affixes = [number for number, piece in enumerate(rule.pieces) if isinstance(piece, Affix) and piece.segments]

    def side(number: int) -> str:
        return "infix" if base and base[0] < number < base[-1] else "prefix" if base and number < base[0] else "suffix"

    if not copies:
        sides = list(dict.fromkeys(map(side, affixes)))
        plain = "segment change" if rule.changes else "no change" if rule.pieces == (Span(),) else "truncation"
        return "circumfix" if sides == ["prefix", "suffix"] else " and ".join(sides) or plain
    whole = [piece for _, piece in copies if (piece.start, piece.end) == (START, END)]
    number, copy = copies[0]
    if len(whole) == len(copies):
        name = "triplication" if len(whole) == 2 else "total reduplication"
    elif _overwriting([piece for piece in rule.pieces if piece.reduplicant and not _is_separator(piece)]):
        name = "echo reduplication"
    else:
        shape = _shape(rule, stems, inventory)
        place = side(number)
        wrong = (
            len(copies) == 1 and place != "infix" and (copy.start == START if place == "suffix" else copy.end == END)
        )
        label = (
            {"prefix": f"{shape}-", "suffix": f"-{shape}", "infix": f"-{shape}-"}[place] if shape.isupper() else shape
        )
        heavy = " (heavy syllable)" if place != "suffix" and shape in ("CVC", "CVV") else ""
        name = f"{'wrong-sided ' * wrong}{label} reduplication{heavy}{', as an infix' * (place == 'infix')}"
    return name + "".join(
        f", with {'an' if s == 'infix' else 'a'} {s}"
        for s in dict.fromkeys(side(n) for n in affixes if not rule.pieces[n].reduplicant)
    )


def _shape(rule: Rule, stems: Sequence[Segments], inventory: Inventory) -> str:
    if not inventory.of_class("vowel"):
        return "partial"
    shapes: Counter[str] = Counter()
    for stem in stems:
        written = (
            w.segment
            for w in rule.write(stem, annotate(stem, inventory), inventory)
            if rule.pieces[w.piece].reduplicant
        )
        slots = {"consonant": "C", "vowel": "V", "mark": ""}
        shapes["".join(slots[inventory.class_of(s)] * (1 + ("long" in inventory.features_of(s))) for s in written)] += 1
    cuts = [
        cut for span in rule.spans if span.reduplicant for cut in (span.start, span.end) if isinstance(cut, Landmark)
    ]
    syllables = Counter(len(shape.replace("C", " ").split()) for shape in shapes.elements())
    if any(abs(cut.index) == 2 and cut.unit in ("vowel", "mora") for cut in cuts) and syllables[2] >= syllables[1]:
        return "foot"
    return (shapes.most_common(1)[0][0] if shapes else "") or "partial"
