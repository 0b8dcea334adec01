"""`discover`: from a list of words to the reduplicated ones and their patterns."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import compress
from typing import Any

import numpy as np
from jaxtyping import Bool

from tprnet.datasets.corpus import Corpus, Pairs
from tprnet.datasets.dataset import prepare
from tprnet.discovery.found import Discovery, Found
from tprnet.discovery.patterns import Copy, find_patterns
from tprnet.discovery.repeats import Repeats, find_repeats
from tprnet.discovery.text import Text, numbered, total
from tprnet.discovery.weighing import Beliefs, bases_listed, weigh
from tprnet.errors import InputError, warn
from tprnet.files.reading import as_corpus
from tprnet.files.vocabulary import Vocabulary
from tprnet.forms import limits
from tprnet.forms.display import arrow, some
from tprnet.forms.encoding import encode
from tprnet.forms.inventory import Inventory
from tprnet.forms.likeness import are_alike
from tprnet.forms.segmenter import Form, as_typed, spell
from tprnet.learning.proposing.descent import Progress, steady


def discover(
    words: Iterable[str] | Mapping[str, Any], examples: Corpus | Pairs | None = None, *, progress: bool | None = None
) -> Discovery:
    """The reduplicated ones among some words, and their patterns. `examples` of (base, word) steer it toward theirs.

    >>> roots = "anak buku rumah orang kuda guru meja pulau".split()
    >>> found = discover([*roots, "anak-anak", "buku-buku", "orang-orang", "banana"])
    >>> sorted(each.word for each in found.words), found.patterns[0].name
    (['anak-anak', 'buku-buku', 'orang-orang'], 'total reduplication')
    """
    pairs = [(spell(base), spell(word)) for base, word in as_corpus(examples)] if examples else []
    typed = _typed(words)
    spelled_out = _doublings(typed)
    listed = sorted({*(spelled_out.get(word, word) for word in typed), *(form for pair in pairs for form in pair)})
    with steady(), Progress(progress) as bar:
        data = prepare(Corpus(listed, listed, spaces="words"), Inventory())
        inventory, key = data.inventory, data.inventory.segmenter.key
        limits.check(
            int(data.stems.lengths.sum()), limits.DISCOVERY_SEGMENTS, "The words have {} segments", "Use fewer."
        )
        hashes = Text(data.stems, inventory).hashes
        written = [listed[row] for row in np.unique(hashes, return_index=True)[1].tolist()]  # `Buku` is `buku`
        text = Text(encode(written, inventory.segmenter, inventory.segments)[0], inventory)
        bar.step()
        repeats = find_repeats(text)
        bar.step()
        beliefs = weigh(text, repeats, _given(text, repeats, pairs))
        copies = _copies(text, beliefs)
        names, patterns = find_patterns(copies, inventory, bar)
    as_given = {key(long): short for short, long in spelled_out.items()}
    found = [
        Found(
            as_given.get(key(written[c.number]), written[c.number]),
            inventory.spell(c.base),
            c.probability,
            name,
            c.attested,
        )
        for c, name in zip(copies, names, strict=True)
    ]
    return Discovery(found, patterns, len(text), words if isinstance(words, Vocabulary) else Vocabulary())


def _typed(words: Any) -> list[str]:
    if isinstance(words, str | bytes) or not isinstance(words, Iterable):
        raise InputError(f"Expected a list of words, not {words!r:.60}. For a file, use read_words.")
    distinct: dict[Form, None] = {}
    for word in words:
        if not isinstance(word, str):
            raise InputError(f"A word must be a string, not {word!r:.60}.")
        if word not in distinct and word.strip():
            distinct[as_typed(word, "word")] = None
            limits.check(len(distinct), limits.DISCOVERY_WORDS, "There are at least {} different words", "Use fewer.")
            limits.check(len(word), limits.TRAINING_STEM, f"The word {word[:12]!r}… has {{}} letters", "Split it.")
    if not distinct:
        raise InputError("There are no words to search.")
    return list(dict.fromkeys(part for word in distinct for part in _parts(spell(word))))


def _parts(entry: str) -> list[str]:
    """The words of a phrase, unless it is a word and its echo."""
    parts = entry.split()
    return [entry] if len(parts) == 2 and are_alike(*parts) else parts


def _doublings(words: list[str]) -> dict[str, str]:
    """`anak2` stands for `anak-anak`, unless other digits are about as common: those are tones or letters."""
    digits = Counter(re.findall(r"(?<=[^\W\d])[\d²³¹]", "\n".join(words)))
    if 2 * (digits["2"] + digits["²"]) <= digits.total():
        return {}
    found = (re.fullmatch(r"([^\d²]{2,})[2²]([^\d²]*)", word) for word in words)
    return {each[0]: f"{each[1]}-{each[1]}{each[2]}" for each in found if each}


def _given(text: Text, repeats: Repeats, pairs: list[tuple[str, str]]) -> Bool[np.ndarray, "repeat"]:
    """The repeats that the user's examples show."""
    given, inventory = np.zeros(len(repeats), bool), text.inventory
    if pairs:
        sides = (encode(forms, inventory.segmenter, inventory.segments)[0] for forms in zip(*pairs, strict=True))
        bases, words = (Text(each, inventory).hashes for each in sides)
        own, left = text.hashes[text.word[repeats.start]], text.without(repeats.start, repeats.middle)
        given = np.isin(own * 3 + left, words * 3 + bases)
        if missed := list(compress(pairs, ~np.isin(words, own[given]))):
            warn(
                f"These examples are no base with a copy put in: {some((arrow(*p) for p in missed[:5]), len(missed))}."
            )
    return given


def _copies(text: Text, beliefs: Beliefs) -> list[Copy]:
    """For each word that is probably reduplicated, a repeat that leaves its likeliest base; the surest first."""
    repeats, chances, leaning, listed = beliefs
    word, initial = text.word[repeats.start], text.is_start(repeats.start)
    if not len(repeats):
        return []
    # Which half is the copy shows in the template's bases if the halves differ, and else in its usual place.
    shown = total(repeats.template, np.subtract(*bases_listed(text, repeats), dtype=float))
    before = np.where(shown, shown > 0, initial | (total(repeats.template, leaning) >= 0))
    for_base = total(numbered(word, text.without(repeats.start, repeats.middle)), chances)
    order = np.lexsort((chances, ~text.vowel[repeats.start] | initial, for_base))
    best, sums = dict(zip(word[order].tolist(), order.tolist(), strict=True)), np.bincount(word, chances).clip(max=1)
    columns = repeats.start - text.starts[word], repeats.copied, repeats.fixed, repeats.template, before, listed
    found = [
        Copy(
            number,
            text.segments(text.starts[number], text.ends[number]),
            round(float(sums[number]), 3),
            *(each[best[number]].item() for each in columns),
        )
        for number in np.flatnonzero(sums > 1 / 2).tolist()
    ]
    return sorted(found, key=lambda each: (-each.probability, not each.attested, each.word))
