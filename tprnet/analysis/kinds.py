"""The name that linguists give to a rule, from what it does to its stems."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from tprnet.analysis.sentences import is_separator, overwriting
from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import Segments
from tprnet.grammar.landmarks import END, START, Landmark
from tprnet.grammar.processes import Written
from tprnet.grammar.prosody import annotate
from tprnet.grammar.rules import Affix, Rule, Span, is_base
from tprnet.grammar.syllables import FEET, STRETCHES

Word = Sequence[Written]


def kind(rule: Rule, stems: Sequence[Segments], inventory: Inventory) -> str:
    """The rule's type; for a partial copy, with the shape that it most often has in `stems`."""
    if not rule.is_rounded:
        return "no short description"
    words = [list(rule.write(stem, annotate(stem, inventory), inventory)) for stem in stems]
    copies = [number for number, piece in enumerate(rule.pieces) if isinstance(piece, Span) and piece.reduplicant]
    affixes = [number for number, piece in enumerate(rule.pieces) if isinstance(piece, Affix) and piece.segments]

    def side(number: int) -> str:
        """An infix has some of the base on both sides, in some words at least."""
        bases = [[w.piece < number for w in word if is_base(rule.pieces[w.piece])] for word in words]
        if 4 * sum(any(each) and not all(each) for each in bases) > len(words):
            return "infix"
        return "suffix" if 2 * sum(all(each) and bool(each) for each in bases) > len(words) else "prefix"

    if not copies:
        sides = list(dict.fromkeys(map(side, affixes)))
        plain = "segment change" if rule.changes else "no change" if rule.pieces == (Span(),) else "truncation"
        return "circumfix" if sides == ["prefix", "suffix"] else " and ".join(sides) or plain
    outer = [side(number) for number in affixes if not rule.pieces[number].reduplicant]
    outer += ["infix"] * any(map(rule.is_infix_in_copy, affixes))
    if not (name := _moving(words) or _whole_name(rule, words)):
        name = _doubling(rule, words, inventory) or _partial_name(rule, words, side(copies[0]), inventory)
        name += _where_total(rule, stems, words, inventory)
    return name + "".join(f", with {'an' if each == 'infix' else 'a'} {each}" for each in dict.fromkeys(outer))


def _where_total(rule: Rule, stems: Sequence[Segments], words: Sequence[Word], inventory: Inventory) -> str:
    """A remark, if a partial copy takes in most of its stems whole."""
    copies = [number for number, morph in enumerate(rule.morphs) if morph == "copy"]
    copied = ({each.origin for each in word if each.piece in copies} for word in words)
    partial = [word for word, stem, own in zip(words, stems, copied, strict=True) if len(own) < len(stem)]
    if len(words) < 3 or 2 * len(partial) >= len(words):
        return ""
    shapes = Counter(_shape(rule, word, inventory) for word in partial).most_common(1)
    return f" (total reduplication in short stems{''.join(f', else mostly {shape}' for shape, _ in shapes)})"


def _moving(words: Sequence[Word]) -> str | None:
    """What is said only once, in another place, is not reduplicated."""
    origins = [[each.origin for each in word if each.origin is not None] for word in words]
    moved = [own for own in origins if own != sorted(own)]
    return "metathesis" if moved and all(len(own) == len(set(own)) for own in origins) else None


def _whole_name(rule: Rule, words: Sequence[Word]) -> str | None:
    def is_aabb(word: Word) -> bool:
        order = [each.origin for each in word if each.origin is not None]
        size = len(set(order))
        return any(order == [*range(at)] * 2 + [*range(at, size)] * 2 for at in range(1, size))

    if 2 * sum(map(is_aabb, words)) > len(words):
        return "AABB reduplication"
    copies = [span for span in rule.spans if span.reduplicant]
    if all((span.start, span.end) == (START, END) for span in copies):
        linker = any(affix.reduplicant and affix.segments and not is_separator(affix) for affix in rule.affixes)
        return ("triplication" if len(copies) == 2 else "total reduplication") + " with a linker" * linker
    if [(span.start, span.end) for span in copies] == [(Landmark("before", "consonant"), END)]:
        return "total reduplication, less an initial vowel"
    if overwriting([piece for piece in rule.pieces if piece.reduplicant and not is_separator(piece)]):
        return "echo reduplication"
    return None


def _doubling(rule: Rule, words: Sequence[Word], inventory: Inventory) -> str | None:
    """A single segment that is said twice running is long."""
    doubled: Counter[str] = Counter()
    for word in words:
        copied = [at for at, each in enumerate(word) if rule.pieces[each.piece].reduplicant]
        if (
            len(copied) == 1
            and [each.origin for each in word[max(copied[0] - 1, 0) : copied[0] + 2]].count(word[copied[0]].origin) > 1
        ):
            doubled[inventory.class_of(word[copied[0]].segment)] += 1
    if 2 * doubled.total() > len(words):
        return "vowel lengthening" if doubled.most_common(1)[0][0] == "vowel" else "gemination"
    return None


def _partial_name(rule: Rule, words: Sequence[Word], place: str, inventory: Inventory) -> str:
    copies = [span for span in rule.spans if span.reduplicant]
    shapes = Counter(_shape(rule, word, inventory) for word in words)
    shape = max(shapes, key=lambda each: (shapes[each], each), default="")
    cuts = [cut for span in copies for cut in (span.start, span.end) if isinstance(cut, Landmark) and cut.fewest_units]
    syllables = Counter(sum(is_vowel for is_vowel, _ in groupby(each, "V".__eq__)) for each in shapes.elements())
    last = [piece for piece in rule.pieces if piece.reduplicant and not is_separator(piece)][-1]
    linker = (
        place == "prefix"
        and isinstance(last, Affix)
        and "V" in shape
        and inventory.class_of(last.segments[-1]) == "consonant"
    )
    if linker:
        shape = shape[: shape.rindex("V") + 1]
        shape = f"(C){shape[1:]}" if shape[0] == "C" and any(each[0] == "V" for each in shapes) else shape
    if not inventory.of_class("vowel") or not shape:
        label = "partial"
    elif any(cut.unit in FEET for cut in cuts) or (
        any(abs(cut.index) == 2 for cut in cuts) and syllables[2] >= max(syllables[1], 1)
    ):
        label = "foot"
    elif any(cut.unit in STRETCHES for cut in cuts) and len(copies) == 1:
        label = "syllable"
    else:
        label = {"prefix": f"{shape}-", "suffix": f"-{shape}", "infix": f"-{shape}-"}[place]
    at = rule.pieces.index(copies[0])
    wrong = (
        len(copies) == 1
        and not all(any(map(is_base, side)) for side in (rule.pieces[:at], rule.pieces[at + 1 :]))
        and (copies[0].start == START if place == "suffix" else copies[0].end == END)
    )
    heavy = " (heavy syllable)" * (label in ("CVC-", "CVV-", "-CVC-", "-CVV-") and not linker)
    manner = ", as an infix" * (place == "infix") + " with a linker" * linker
    return f"{'wrong-sided ' * wrong}{label} reduplication{heavy}{manner}"


def _shape(rule: Rule, word: Word, inventory: Inventory) -> str:
    """A copied segment is C or V, and a fixed one is itself."""
    slots: list[str] = []
    for segment, piece, origin in word:
        if (
            rule.pieces[piece].reduplicant
            and not rule.is_infix_in_copy(piece)
            and (its := inventory.class_of(segment)) != "mark"
        ):
            slots.append(
                segment if origin is None else its[0].upper() * (1 + ("long" in inventory.features_of(segment)))
            )
    return "".join(slots)
