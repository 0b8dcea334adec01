"""Running the grammar backwards: guess stems from a word's pieces, and keep those that derive it."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain, islice, pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import torch

from tprnet.analysis.derivation import Derivation, leipzig, morphs
from tprnet.analysis.explaining import explain
from tprnet.datasets.queries import Query
from tprnet.errors import shown
from tprnet.forms import limits, scripts
from tprnet.forms.segmenter import Form, Segments, spell
from tprnet.grammar.inversion import Rewrite, guessed_stems, rewrites, unprocessed
from tprnet.grammar.landmarks import Cut
from tprnet.grammar.probes import probe_stems
from tprnet.grammar.prosody import annotate
from tprnet.learning.proposing.descent import steady
from tprnet.model.batches import batches
from tprnet.model.model import Model
from tprnet.tpr import Roles

_LEAST_SHARE = 0.1  # of a rule that is not the stem's likeliest
_MOST_SEGMENTS = 20_000_000  # in all the stems guessed for one word
_KNOWN = 0.5  # the prior probability that a word's stem was in the training data
_SAMPLE = 2000
_AT_ONCE = 20_000  # guesses


class Parse:
    """A stem from which a rule derives a word. It has all that a `Derivation` has, worked out when it is asked for."""

    def __init__(self, parser: "Parser", stem: Form, output: Form, tags: str | None, rule: int) -> None:
        self._parser, self.stem, self.output, self.tags, self.rule = parser, stem, output, tags, rule

    @property
    def segmented(self) -> str:
        grammar, inventory = self._parser.grammar, self._parser.inventory
        rule, base = grammar.rules[self.rule], grammar.base(inventory.split(self.stem), inventory, self.tags)
        return leipzig(morphs(rule, grammar.derive(rule, base, inventory)[-1], self.stem, inventory.segmenter))

    @cached_property
    def derivation(self) -> Derivation:
        return explain(self._parser.model, self.stem, self.tags, self._parser.roles, self.rule)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in ("_parser", "derivation"):
            raise AttributeError(name)
        return getattr(self.derivation, name)

    def __str__(self) -> str:
        return str(self.derivation)

    def __repr__(self) -> str:
        return f"<Derivation {shown(spell(self.stem))} → {shown(self.segmented)}>"


class Source(NamedTuple):
    stem: Form
    tags: str | None
    rule: int
    share: float


class Parser:
    """With a `lexicon`, its stems are the only ones, and their counts rank them."""

    def __init__(self, model: Model, roles: Roles, lexicon: Iterable[Form] | None = None) -> None:
        self.model, self.roles = model, roles
        self.grammar, self.inventory = model.network.export(), model.network.inventory
        self._lost = cache(self._find_lost)
        self.lexicon: Counter[Form] | None = None
        if lexicon is not None:
            counts = (
                lexicon if isinstance(lexicon, Mapping) else Counter([lexicon] if isinstance(lexicon, str) else lexicon)
            )
            self.lexicon, keys = Counter(), self._keys(Query.of(list(counts)).stems)
            for key, count in zip(keys, counts.values(), strict=True):
                self.lexicon[key] += max(math.ceil(float(count)), 1) if isinstance(count, Real) else 1

    @torch.no_grad()
    def parse(self, words: Query, most: int) -> list[list[Parse]]:
        """The best derivations of each word. Without tags, a paradigm's are all tried."""
        asked = {tags: self.grammar.known_tags(tags) for tags in set(words.tags or ()) if tags}
        keys, segmenter, found = self._keys(words.stems), self.inventory.segmenter, []
        with steady():
            sources = self._sources(self._guesses(words.stems)) if self.lexicon is None else self._in_lexicon
        for (word, tags), key in zip(words.with_tags(), keys, strict=True):
            own = [each for each in sources.get(key, ()) if not tags or each.tags == asked[tags]]
            if len(own) > 1:
                own.sort(
                    key=lambda each: (-math.log(each.share) - self._prior(each.stem), spell(each.stem), each.tags or "")
                )
                own = list({each[:2]: each for each in own[::-1]}.values())[::-1]
            plain = word == key and not segmenter.spaced
            stems = (
                spell(each.stem)
                if plain and isinstance(each.stem, str)
                else segmenter.join_like(word, self.inventory.split(each.stem))
                for each in own
            )
            found.append([Parse(self, stem, word, *each[1:3]) for stem, each in zip(stems, own[:most], strict=False)])
        return found

    @cached_property
    def _in_lexicon(self) -> dict[str, list[Source]]:
        return self._sources(list(self.lexicon or ()))

    def _sources(self, stems: list[Form]) -> dict[str, list[Source]]:
        """The words that the network writes for some stems, by each rule that the gate allows."""
        found: dict[str, list[Source]] = {}
        for cell in self.grammar.tags or [None] if stems else ():
            for batch in batches(self.model, Query.of(stems, cell)):
                shares = batch.shares().cpu().numpy()
                allowed = (shares > 0) & (shares >= shares.max(axis=1, keepdims=True).clip(max=_LEAST_SHARE))
                for rule in np.flatnonzero(allowed.any(axis=0)).tolist():
                    columns = (
                        each[allowed[:, rule]].tolist() for each in (batch.rows, batch.write(rule), shares[:, rule])
                    )
                    for row, word, share in zip(*columns, strict=True):
                        key = word if isinstance(word, str) and " " not in word else self._key(word)
                        found.setdefault(key, []).append(Source(stems[row], cell, rule, share))
        return found

    def _guesses(self, words: Sequence[Form]) -> list[Form]:
        """Stems that some rule would turn into one of the words, whatever the gate says."""
        inventory, gated = self.inventory, sorted({case.rule for case in self.grammar.cases if case.reliability})
        wanted, found = dict[str, Segments](), list[Form]()
        for word in words:
            segments = inventory.segmenter.for_outputs.split(word)
            limits.check(len(segments), limits.PREDICTED_WORD, "The word has {} segments", "Give one word at a time.")
            wanted[key := inventory.spell(segments)] = segments
            found += map(inventory.split, self._listed.get(key, ()))
        for number in gated:
            guesses = chain.from_iterable(self._guessed(number, word) for word in wanted.values())
            while stems := list(dict.fromkeys(islice(guesses, _AT_ONCE))):
                for batch in batches(
                    self.model,
                    Query(stems, [self.grammar.tags[0]] * len(stems) if self.grammar.tags else None, False, False),
                ):
                    written = zip(batch.rows, map(inventory.spell, batch.write(number)), strict=True)
                    found += (
                        stems[row]
                        for row, word in written
                        if word in wanted or inventory.spell(stems[row]) in self.grammar.alternating
                    )
        typed = any(isinstance(word, str) for word in words) and not inventory.segmenter.spaced
        return [stem for stem in dict.fromkeys(found) if not typed or inventory.split(inventory.spell(stem)) == stem]

    def _guessed(self, rule: int, word: Segments) -> list[Segments]:
        readings = dict.fromkeys([word, tuple(chain.from_iterable(map(self._parted, word)))])
        readings |= dict.fromkeys(undone for reading in readings for undone in unprocessed(reading, self._rewrites))
        its, processed, budget = (
            self.grammar.rules[rule],
            bool(self.grammar.processes),
            _MOST_SEGMENTS // max(len(word), 50),
        )
        stems = list(
            islice(
                (s for r in readings for s in guessed_stems(its, r, self.inventory, self._lost, processed)), budget + 1
            )
        )
        limits.check(len(stems), budget, "This word has at least {} possible stems", "Parse a shorter one.")
        return [stem for stem in stems if 0 < len(stem) <= limits.PREDICTED_STEM]

    def _keys(self, forms: Sequence[Form]) -> Sequence[str]:
        text, segmenter = "\n".join(map(spell, forms)), self.inventory.segmenter
        is_bare = (
            segmenter.is_plain(text)
            and segmenter.normal(text) == text
            and not (segmenter.spaced or scripts.has_signs(text))
        )
        return text.split("\n") if is_bare and forms else list(map(segmenter.key, forms))

    def _key(self, form: Form) -> str:
        return self.inventory.segmenter.key(form)

    def _prior(self, stem: Form) -> float:
        """A stem is one of the known ones, or is spelled out by a smoothed bigram model of them."""
        if self.lexicon is not None:
            return math.log(self.lexicon[stem])
        (bigrams, contexts, known), size = self._stem_model, len(self.inventory) + 1
        spelled = sum(
            math.log((bigrams[a, b] + 0.3) / (contexts[a] + 0.3 * size)) for a, b in pairwise(("", *stem, ""))
        )
        return math.log(_KNOWN / len(known) + math.exp(spelled)) if self.inventory.spell(stem) in known else spelled

    @cached_property
    def _stem_model(self) -> tuple[Counter[tuple[str, str]], Counter[str], set[str]]:
        bigrams = Counter(two for stem in set(self._stems) for two in pairwise(("", *stem, "")))
        return bigrams, Counter(first for first, _ in bigrams.elements()), set(self._keys(self.model.training.stems))

    @cached_property
    def _stems(self) -> list[Segments]:
        return list(map(self.inventory.split, self.model.training.stems[:_SAMPLE]))

    def _parted(self, segment: str) -> Segments:
        """`ng` in a word may be an `n` and a `g` that met."""
        known = self.inventory.numbers
        return next(
            (
                (segment[:at], segment[at:])
                for at in range(1, len(segment))
                if segment[:at] in known and segment[at:] in known
            ),
            (segment,),
        )

    def _find_lost(self, left: Cut, right: Cut) -> list[Segments]:
        """What the base may have lost between two cuts: nothing, one segment, or what training stems have there."""
        seen = Counter(stem[left.locate(places) : right.locate(places)] for stem, places in self._annotated)
        singles = [(segment,) for segment in self.inventory.segments[:100]]
        return list(dict.fromkeys([(), *singles, *(part for part, _ in seen.most_common(40))]))

    @cached_property
    def _rewrites(self) -> list[Rewrite]:
        stems = self._stems[:300] + probe_stems(self._stems, self.inventory, 300) if self.grammar.processes else []
        return rewrites(self.grammar, stems, self.inventory)

    @cached_property
    def _listed(self) -> dict[str, list[Form]]:
        """The stems of the training pairs and of the lexicon's entries, by the words that they have."""
        found: dict[str, list[Form]] = {}
        for stem, word in zip(self.model.training.stems, self._keys(self.model.training.outputs), strict=True):
            found.setdefault(word, []).append(stem)
        for entry in self.grammar.lexicon:
            base = self.grammar.base(self.inventory.split(entry.stem), self.inventory, entry.tags)
            places = annotate(base, self.inventory)
            for rule, _ in entry.shares:
                word = self.grammar.spell(self.grammar.rules[rule], base, self.inventory, places)
                found.setdefault(word, []).append(entry.stem)
        return found

    @cached_property
    def _annotated(self) -> list[tuple[Segments, list[frozenset[str]]]]:
        return [(stem, annotate(stem, self.inventory)) for stem in self._stems[:300]]
