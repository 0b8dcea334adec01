"""Running the grammar backwards: guess stems from a word's pieces, and keep those that derive it."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice, pairwise

import torch

from tprnet.analysis.derivation import Derivation
from tprnet.analysis.explaining import explain
from tprnet.datasets.queries import Query
from tprnet.forms import limits
from tprnet.forms.segmenter import Form, Segments, spell
from tprnet.grammar.inversion import Rewrite, guessed_stems, rewrites, unprocessed
from tprnet.grammar.landmarks import Cut
from tprnet.grammar.probes import probe_stems
from tprnet.grammar.prosody import annotate
from tprnet.grammar.rules import Entry
from tprnet.model.batches import batches
from tprnet.model.model import Model
from tprnet.tpr import Roles

_LEAST_SHARE = 0.1  # of a rule that is not the stem's likeliest
_MOST_SEGMENTS = 20_000_000  # in all the stems guessed for one word
_KNOWN = 0.5  # the prior probability that a word's stem was in the training data
_SAMPLE = 2000


class Parser:
    def __init__(self, model: Model, roles: Roles) -> None:
        self.model, self.roles = model, roles
        self.grammar, self.inventory = model.network.export(), model.network.inventory
        corpus = model.training
        self.stems = [self.inventory.split(stem) for stem in corpus.stems[:_SAMPLE]]
        self.bigrams = Counter(two for stem in set(self.stems) for two in pairwise(("", *stem, "")))
        self.contexts = Counter(first for first, _ in self.bigrams.elements())
        self.known_stems = set(map(self._key, corpus.stems))
        self.sources: dict[str, list[Form]] = {}
        for stem, output in corpus:
            self.sources.setdefault(self._key(output), []).append(stem)

    @torch.no_grad()
    def parse(self, word: Form, tags: str | None, most: int) -> list[Derivation]:
        """The best derivations of `word`. Without `tags`, a paradigm's are all tried."""
        segments = self.inventory.segmenter.for_outputs.split(word)
        limits.check(len(segments), limits.PREDICTED_WORD, "The word has {} segments", "Give one word at a time.")
        cells = [self.grammar.known_tags(tags)] if tags or not self.grammar.tags else self.grammar.tags
        readings = dict.fromkeys([segments, tuple(chain.from_iterable(map(self._parted, segments)))])
        readings |= dict.fromkeys(undone for reading in readings for undone in unprocessed(reading, self._rewrites))
        found: dict[tuple[Segments, str | None], tuple[float, int]] = {}
        for number, rule in enumerate(self.grammar.rules):
            allowed = [
                cell
                for cell in cells
                if any(c.rule == number and c.tags in (cell, None) and c.reliability for c in self.grammar.cases)
            ]
            guesses = chain(
                map(self.inventory.split, self.sources.get(self.inventory.spell(segments), ())),
                *(guessed_stems(rule, r, self.inventory, self._lost, bool(self.grammar.processes)) for r in readings),
            )
            budget = _MOST_SEGMENTS // max(len(segments), 50)
            stems = list(islice(guesses, budget + 1)) if allowed else []
            limits.check(len(stems), budget, "This word has at least {} possible stems", "Parse a shorter one.")
            listed = [
                entry for entry in self._listed.get((number, self.inventory.spell(segments)), ()) if entry.tags in cells
            ]
            allowed = list(dict.fromkeys([*allowed, *(entry.tags for entry in listed)]))
            stems += (self.inventory.split(entry.stem) for entry in listed)
            stems = [stem for stem in dict.fromkeys(stems) if 0 < len(stem) <= limits.PREDICTED_STEM]
            for stem, cell, share in self._confirmed(number, stems, allowed, spell(segments)):
                if isinstance(word, str):  # the stem must split this way when it is typed
                    stem = stem if self.inventory.split(self.inventory.spell(stem)) == stem else ()
                if stem:
                    found[stem, cell] = max(
                        found.get((stem, cell), (-math.inf, 0)), (math.log(share) + self._prior(stem), number)
                    )
        best = sorted(found, key=lambda key: (-found[key][0], key[0], key[1] or ""))[:most]
        shaped = self.inventory.segmenter.join_like
        return [explain(self.model, shaped(word, stem), cell, self.roles, found[stem, cell][1]) for stem, cell in best]

    def _confirmed(
        self, rule: int, stems: list[Segments], cells: list[str | None], word: str
    ) -> Iterator[tuple[Segments, str | None, float]]:
        """The stems for which the network, by this rule, writes the word; and for which the gate allows the rule."""
        # Only a stem with an alternant can be written differently from cell to cell.
        likely = [stem for stem in stems if self.inventory.spell(stem) in self.grammar.alternating]
        for batch in batches(self.model, Query.of(stems, cells[0] if cells else None)):
            outputs = batch.write(rule)
            likely += [stems[row] for row, output in zip(batch.rows, outputs, strict=True) if spell(output) == word]
        for cell in cells if likely else ():
            for batch in batches(self.model, Query.of(likely, cell)):
                for row, output, shares in zip(batch.rows, batch.write(rule), batch.shares().tolist(), strict=True):
                    if spell(output) == word and shares[rule] > 0 and shares[rule] >= min(_LEAST_SHARE, max(shares)):
                        yield likely[row], cell, shares[rule]

    def _key(self, form: Form) -> str:
        """Like `Segmenter.key`, without splitting the form."""
        return spell(form) if self.inventory.segmenter.is_plain(spell(form)) else self.inventory.segmenter.key(form)

    def _prior(self, stem: Segments) -> float:
        """A stem is one of the known ones, or is spelled out by a smoothed bigram model of them."""
        size = len(self.inventory) + 1
        spelled = sum(
            math.log((self.bigrams[a, b] + 0.3) / (self.contexts[a] + 0.3 * size)) for a, b in pairwise(("", *stem, ""))
        )
        return (
            math.log(_KNOWN / len(self.known_stems) + math.exp(spelled))
            if self.inventory.spell(stem) in self.known_stems
            else spelled
        )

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

    def _lost(self, left: Cut, right: Cut) -> list[Segments]:
        """What the base may have lost between two cuts: nothing, one segment, or what training stems have there."""
        seen = Counter(stem[left.locate(places) : right.locate(places)] for stem, places in self._annotated)
        singles = [(segment,) for segment in self.inventory.segments[:100]]
        return list(dict.fromkeys([(), *singles, *(part for part, _ in seen.most_common(40))]))

    @cached_property
    def _rewrites(self) -> list[Rewrite]:
        stems = self.stems[:300] + probe_stems(self.stems, self.inventory, 300) if self.grammar.processes else []
        return rewrites(self.grammar, stems, self.inventory)

    @cached_property
    def _listed(self) -> dict[tuple[int, str], list[Entry]]:
        """The lexicon's entries, by each of their rules and the word that it writes."""
        found: dict[tuple[int, str], list[Entry]] = {}
        for entry in self.grammar.lexicon:
            base = self.grammar.base(self.inventory.split(entry.stem), self.inventory, entry.tags)
            places = annotate(base, self.inventory)
            for rule, _ in entry.shares:
                found.setdefault(
                    (rule, self.grammar.spell(self.grammar.rules[rule], base, self.inventory, places)), []
                ).append(entry)
        return found

    @cached_property
    def _annotated(self) -> list[tuple[Segments, list[frozenset[str]]]]:
        return [(stem, annotate(stem, self.inventory)) for stem in self.stems[:300]]
