"""A corpus made ready for learning: segmented, checked against the limits, and numbered."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tprnet.datasets import spelling
from tprnet.datasets.corpus import Corpus, Pairs
from tprnet.errors import InputError
from tprnet.forms import alphabets, classes, features, limits, scripts, sounds
from tprnet.forms.encoding import EMPTY, FIRST_SEGMENT, Words, encode
from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import Segmenter, Segments, spell


@dataclass(frozen=True)
class Dataset:
    corpus: Corpus
    inventory: Inventory
    stems: Words
    outputs: Words
    notes: Sequence[str] = ()  # on the characters that were respelled
    settings: Inventory = field(default_factory=Inventory)  # that it was prepared with

    @cached_property
    def variants(self) -> list[dict[int, float]]:
        return self.corpus.variants()

    def __len__(self) -> int:
        return len(self.stems)


def prepare(pairs: Corpus | Pairs, settings: Inventory) -> Dataset:
    """Segment training pairs, and find their inventory."""
    corpus = Corpus.of(pairs).with_spaces_read().attested()
    if not corpus:
        raise InputError("There are no pairs to learn from. Give at least one (stem, output).")
    segmenter, notes = _with_given_segments(settings.segmenter, corpus), list[str]()
    if not settings.segments and not any(type(form) is tuple for form in (*corpus.stems, *corpus.outputs)):
        declared = "".join([*segmenter.declared, *segmenter.anchored, *settings.classes, *settings.features])
        segmenter, notes = spelling.with_lookalikes_merged(corpus, segmenter, declared)
        corpus = _respelled(corpus, segmenter)
        segmenter = replace(segmenter, capitals=spelling.capitals(corpus))
    corpus = replace(corpus, notes=(*corpus.notes, *notes), spaces=corpus.spaces or "words")
    stems, alphabet = encode(corpus.stems, segmenter, settings.segments)
    outputs, alphabet = encode(corpus.outputs, segmenter.for_outputs, alphabet)
    for words, limit, what in ((stems, limits.TRAINING_STEM, "stem"), (outputs, limits.TRAINING_OUTPUT, "output")):
        row = int(words.lengths.argmax())
        place = corpus.where(row).replace("{}", "{ }")
        limits.check(int(words.lengths[row]), limit, f"{place}: the {what} has {{}} segments", "Leave it out.")
    limits.check(len(alphabet), limits.INVENTORY, "The data have {} different segments", "Use fewer words.")
    if isinstance(corpus.outputs[0], str):
        outputs = split_junctions(stems, outputs, alphabet)

    used = np.bincount(np.concatenate([stems.symbols, outputs.symbols]), minlength=FIRST_SEGMENT + len(alphabet))
    present = {segment for segment, count in zip(alphabet, used[FIRST_SEGMENT:], strict=True) if count}
    inventory = replace(settings, segmenter=segmenter).extended(sorted(present))
    table = np.array([EMPTY] * FIRST_SEGMENT + [inventory.numbers.get(s, EMPTY) for s in alphabet], np.int32)
    stems, outputs = stems.renumbered(table), outputs.renumbered(table)
    inventory = _with_alphabet_read(_with_y_settled(inventory, stems, outputs))
    return Dataset(corpus, _with_onsets(inventory, stems), stems, outputs, notes, settings)


def split_junctions(stems: Words, outputs: Words, alphabet: Segments) -> Words:
    """Undo segments that arise only where two stem segments meet, like `ng` in `gan → gangan`."""
    numbers = {segment: number for number, segment in enumerate(alphabet, FIRST_SEGMENT)}
    stem_of = np.repeat(np.arange(len(stems), dtype=np.int32), stems.lengths)
    output_of = np.repeat(np.arange(len(outputs), dtype=np.int32), outputs.lengths)

    def has(segment: str) -> np.ndarray:
        return np.bincount(stem_of[stems.symbols == numbers[segment]], minlength=len(stems)) > 0

    symbols, seconds = outputs.symbols.copy(), np.zeros_like(outputs.symbols)
    for whole in alphabet:
        for left, right in ((whole[:cut], whole[cut:]) for cut in range(1, len(whole))):
            if left in numbers and right in numbers:
                parted = (symbols == numbers[whole]) & (has(left) & has(right) & ~has(whole))[output_of]
                symbols[parted], seconds[parted] = numbers[left], numbers[right]
    places = np.flatnonzero(seconds)
    lengths = outputs.lengths + np.bincount(output_of[places], minlength=len(outputs))
    return Words.packed(np.insert(symbols, places + 1, seconds[places]), lengths)


def _with_given_segments(segmenter: Segmenter, corpus: Corpus) -> Segmenter:
    """Declare the segments that the corpus gives ready split, so that new strings split the same way."""
    given = set().union(*(form for forms in (corpus.stems, corpus.outputs) for form in forms if type(form) is tuple))
    if not given:
        return segmenter
    declared = {*segmenter.declared, *(segment for segment in given if len(segment) > 1 or segment == "ʼ")}
    declared |= set(filter(sounds.is_modifier, (segment for segment in given if len(segment) == 1)))
    spaced = not any(" " in spell(form) for form in (*given, *corpus.stems, *corpus.outputs))
    signs = segmenter.signs and not any(scripts.as_sounds(segment) != segment for segment in given)
    return replace(segmenter, declared=tuple(sorted(declared)), spaced=spaced, signs=signs)


def _respelled(corpus: Corpus, segmenter: Segmenter) -> Corpus:
    text = "\0".join(map(spell, (*corpus.stems, *corpus.outputs)))
    if segmenter.normal(text) == text:
        return corpus
    stems, outputs = ([segmenter.normal(spell(form)) for form in forms] for forms in (corpus.stems, corpus.outputs))
    return replace(corpus, stems=stems, outputs=outputs)


def _with_y_settled(inventory: Inventory, stems: Words, outputs: Words) -> Inventory:
    """Make `y` a consonant if the stems, or failing them the outputs, mostly have it beside a vowel or lack it."""
    if "y" in inventory.classes or "y" in inventory.values:
        return inventory
    is_y = np.array([False] * FIRST_SEGMENT + [segment in "yY" for segment in inventory.segments])
    vowel = np.array([False] * FIRST_SEGMENT + [inventory.class_of(s) == "vowel" for s in inventory.segments])
    words = stems if is_y[stems.symbols].any() else outputs
    in_vowel = (vowel & ~is_y)[words.symbols]
    before, after = np.roll(in_vowel, 1), np.roll(in_vowel, -1)
    before[words.starts], after[words.starts + words.lengths - 1] = False, False
    beside = (before | after)[is_y[words.symbols]]
    glide = 2 * beside.sum() > len(beside) or not len(beside)
    return replace(inventory, classes={**inventory.classes, "y": "consonant" if glide else "vowel"})


def _with_onsets(inventory: Inventory, stems: Words) -> Inventory:
    """Note the manners of each two consonants that stand together before a stem's first vowel."""
    if inventory.onsets:
        return inventory
    manners = [
        "",
        *dict.fromkeys(filter(None, own := [classes.manner(inventory.properties_of(s)) for s in inventory.segments])),
    ]
    numbers = np.array([0] * FIRST_SEGMENT + list(map(manners.index, own)))
    heads = numbers[stems.symbols.take(stems.starts[:, None] + np.arange(3), mode="clip")]
    heads *= ((heads > 0) & (np.arange(3) < stems.lengths[:, None] - 1)).cumprod(axis=1)
    pairs = np.unique(heads[:, :-1] * len(manners) + heads[:, 1:]).tolist()
    onsets = ((manners[pair // len(manners)], manners[pair % len(manners)]) for pair in pairs)
    return replace(inventory, onsets=tuple(sorted(filter(all, onsets))))


def _with_alphabet_read(inventory: Inventory) -> Inventory:
    """Give the letters of Greek or Cyrillic data the features of their sounds."""
    if inventory.own_features:
        return inventory
    found = {
        segment: features.library_features(sound, kind)
        for segment, sound in alphabets.readings(inventory.segments).items()
        if (kind := inventory.class_of(segment)) != "mark" and segment.lower() not in inventory.values
    }
    return replace(inventory, features={**found, **inventory.features})
