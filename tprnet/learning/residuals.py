"""Drawing processes from the edits that are left between what the rules write and the outputs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import product
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int
from rapidfuzz.distance import Levenshtein
from torch.nn.functional import pad

from tprnet.forms import sounds
from tprnet.forms.encoding import END, FIRST_SEGMENT
from tprnet.forms.inventory import Inventory
from tprnet.grammar.changes import Become, Change, Delete, Lowercase, Modify, Operation, Replace, Shift
from tprnet.grammar.conditions import Condition, Test
from tprnet.grammar.exceptions import distances
from tprnet.grammar.processes import INSERTED, MORPHS, Agree, Insert, Process
from tprnet.grammar.rules import Rule, Span
from tprnet.layers import Reading
from tprnet.layers.reading import piece_code
from tprnet.learning import catalogues
from tprnet.learning.costs import context
from tprnet.learning.gate.conditions import Tests, net_gain, ordered
from tprnet.learning.objective import Hypothesis
from tprnet.learning.recipes import EVIDENCE, FEW, ITEM
from tprnet.learning.sample import Rows, Strings, as_symbols, unframed


class Option(NamedTuple):
    operation: Operation | Agree | Insert
    kind: str  # the class of segment that it acts on; none for an insertion


Effects = dict[Option, Float[np.ndarray, "2 token"]]
Hope = tuple[float, Hypothesis]  # with the bits that it is expected to save


class Residuals:
    """The word that each pair's nearest rule writes, after the first few processes. A token is a place in it."""

    def __init__(self, now: Hypothesis, stage: int, watched: Hypothesis | None = None) -> None:
        """The exceptions to a `watched` grammar are not left to chance in sampling."""
        self.now, self.stage, self.sample, self.rules = now, stage, now.sample, now.rules
        wrong = np.concatenate([now.left(cell) for cell in now.gates])
        # Each kind of pair is sampled evenly, and weighted to stand for the rest.
        scale = np.zeros(len(wrong))
        for rows in (np.flatnonzero(wrong), np.flatnonzero(~wrong)):
            step = -(-len(rows) // EVIDENCE) or 1
            scale[rows[::step]] = step
        if watched and watched.exceptions < EVIDENCE:
            scale = np.maximum(scale, np.concatenate([watched.left(cell) for cell in now.gates]))
        groups = []
        for cell, scales in zip(now.gates, np.split(scale, np.cumsum([len(c) for c in now.gates])), strict=False):
            cases, tally = now.gates[cell].cases, now.tally(cell)
            if cases:
                with np.errstate(divide="ignore"):
                    nearest = (
                        np.log2(tally.shares) + [cell.outcome(c.rule, now.processes).near for c in cases]
                    ).argmax(axis=0)
                chosen = np.where(now.left(cell), nearest, tally.taken)
            for number, case in enumerate(cases):
                if len(rows := np.flatnonzero((chosen == number) & (scales > 0))):
                    words = cell.words(case.rule, now.processes[:stage]).rows(rows)
                    own = np.full(len(rows), self.rules.index(case.rule))
                    groups.append(
                        (
                            words,
                            own,
                            cell.stems[rows],
                            cell.outputs[rows],
                            (cell.weights * scales)[rows],
                            now.left(cell)[rows],
                        )
                    )
        readings, *columns = zip(*groups, strict=True)
        self.rule_of, self.stems, self.outputs, self.weights, self.wrong = map(np.concatenate, columns)
        width = max(len(words.roles) for words in readings)
        numbers, pieces = (
            torch.cat([pad(getattr(w, name), (0, width - len(w.roles))) for w in readings])
            for name in ("numbers", "pieces")
        )
        self.words, self.numbers = Reading.exact(numbers, self.sample.symbols, pieces), numbers.cpu().numpy()
        self.written, self.pieces = unframed(self.numbers), pieces.cpu().numpy()
        self.letters = self.sample.letters(as_symbols(self.outputs))
        self.edits = distances(self._finished(self.numbers, self.pieces), self.letters)
        self.word, self.place = np.nonzero(self.numbers >= END)
        self.symbol, self.piece = self.numbers[self.word, self.place], self.pieces[self.word, self.place]
        self.worth = float(self.sample.code.edits(np.array(1), np.array(width))) + ITEM  # of one edit, roughly

    @cached_property
    def options(self) -> Effects:
        """The most promising operations, each with the bits that it would save and lose at each token."""
        seen: Counter[Option] = Counter()
        names, inventory = self.sample.symbols.symbols, self.sample.inventory
        near = self.wrong & (2 * self.edits < np.strings.str_len(self.letters))
        for word in np.flatnonzero(near)[:EVIDENCE].tolist():
            written, wanted, own = str(self.written[word]), str(self.outputs[word]), set[Option]()
            forward, backward = (Levenshtein.editops(written[::step], wanted[::step]) for step in (1, -1))
            mirrored = ((e.tag, len(written) - 1 - e.src_pos, len(wanted) - 1 - e.dest_pos) for e in backward)
            for tag, at, to in {*((e.tag, e.src_pos, e.dest_pos) for e in forward), *mirrored}:
                old = "" if tag == "insert" else names[ord(written[at])]
                new = "" if tag == "delete" else names[ord(wanted[to])]
                if (old, new) not in self.sample.kept:
                    self.sample.kept[old, new] = list(_operations(old, new, inventory))
                own.update(self.sample.kept[old, new], self._agreements(word, at + 1, old, new) if old and new else ())
            seen.update(own)
        cost = self.sample.costs.operation
        likely = sorted(seen, key=lambda option: (cost(option.operation) - self.worth * seen[option], repr(option)))
        effects = {option: self.effect(option) for option in likely[: 2 * FEW]}
        hopes = {option: effect[0].sum() - cost(option.operation) - ITEM for option, effect in effects.items()}
        least = max([0, *hopes.values()]) / FEW
        return {
            option: effects[option]
            for option in sorted(hopes, key=lambda each: -hopes[each])[:FEW]
            if hopes[option] > least
        }

    def effect(self, option: Option) -> Float[np.ndarray, "2 token"]:
        """In a wrong word it is tried at each token in turn, with the later processes. A right word it would spoil."""
        results, inserts = self._results(option), isinstance(option.operation, Insert)
        acts = inserts | (results != self.symbol) & (self.symbol != END)
        change = acts.astype(float)
        if len(tried := np.flatnonzero(acts & (self.edits[self.word] > 0) & (results != END))):
            words, at = self.word[tried, None], self.place[tried, None]
            roles, growth = np.arange(self.numbers.shape[1] + 1), np.where(results[tried, None], int(inserts), -1)
            sources = (roles - growth * (roles >= at + inserts)).clip(max=self.numbers.shape[1])
            numbers, pieces = (np.pad(each, ((0, 0), (0, 1)))[words, sources] for each in (self.numbers, self.pieces))
            here = (roles == at) & (growth >= 0)
            numbers, pieces = (
                np.where(here, results[tried, None], numbers),
                np.where(here & inserts, piece_code(INSERTED, "affix"), pieces),
            )
            change[tried] = (
                distances(self._finished(numbers, pieces), self.letters[words[:, 0]]) - self.edits[words[:, 0]]
            )
        if isinstance(option.operation, Delete):  # of two like neighbours, to delete either is the same gain
            change[1:][(change[1:] < 0) & (self.symbol[1:] == self.symbol[:-1])] = 0
        worth = self.worth * self.weights[self.word]
        return np.array([worth * (change < 0) * self.wrong[self.word], worth * (change > 0)])

    def processes(self, options: Effects, caution: float = FEW) -> Iterator[Hope]:
        """The grammar with each operation as a process at this stage, under its best condition.

        A word that it spoils counts `caution` times, for a later process can only mend what it misses.
        """
        for option, effect in options.items():
            tokens = np.flatnonzero(effect.any(axis=0))
            known = (each.when for each in self.now.processes)
            for hope, when in _conditions(
                self._tests, self.word[tokens], self.place[tokens], effect[:, tokens] * [[1], [caution]], known
            ):
                yield (
                    hope - self.sample.costs.operation(option.operation),
                    self._with(Process(option.operation, _condition(option, when))),
                )

    @cached_property
    def _tests(self) -> Tests:
        return Tests.of_contexts(self.words, self.sample.costs)

    def changes(self, options: Effects) -> Iterator[Hope]:
        """The same at the stem stage: in every span, in the copies or the bases, or only where it mends a segment."""
        sample, origins = self.sample, np.full(self.numbers.shape, -1)
        for number in np.unique(self.rule_of).tolist():
            own = sample.layout(self.rules[number], self.stems[self.rule_of == number]).origins
            origins[self.rule_of == number, : own.shape[1]] = own
        origin, stems = origins[self.word, self.place], self.stems[self.word]
        intact = (origin >= 0) & (as_symbols(sample.stems)[stems, origin] == self.symbol)
        if "stem" not in sample.kept:
            sample.kept["stem"] = Tests.of_contexts(sample.reading, sample.costs)
        spans = [
            (n, at, piece_code(at, morph))
            for n, rule in enumerate(self.rules)
            for at, morph in enumerate(rule.morphs)
            if morph != "affix"
        ]
        inside = [(self.rule_of[self.word] == n) & (self.piece == code) & intact for n, _, code in spans]
        for option, effect in options.items():
            shown = tuple(span for span, tokens in enumerate(inside) if effect[0] @ tokens)
            if isinstance(option.operation, Agree | Insert) or not shown:
                continue
            morphs = {spans[span][2] % len(MORPHS) for span in shown}
            alike = tuple(span for span in range(len(spans)) if spans[span][2] % len(MORPHS) in morphs)
            known = [change.when for rule in self.rules for change in rule.changes]
            for site in dict.fromkeys([alike, shown, (max(shown, key=lambda span: effect[0] @ inside[span]),)]):
                tokens = np.flatnonzero(effect.any(axis=0) & np.any([inside[span] for span in site], axis=0))
                found = _conditions(sample.kept["stem"], stems[tokens], origin[tokens] + 1, effect[:, tokens], known)
                for (hope, when), first in product(found, (True, False)[: 1 + bool(known)]):
                    change, places = (
                        Change(option.operation, _condition(option, when)),
                        [spans[span][:2] for span in site],
                    )
                    rules = {
                        rule: _with_change(rule, change, {at for n, at in places if n == number}, first)
                        for number, rule in enumerate(self.rules)
                    }
                    yield hope - sample.costs.operation(option.operation) - len(site), self.now.swapping(rules)

    def _with(self, process: Process) -> Hypothesis:
        return replace(
            self.now, processes=(*self.now.processes[: self.stage], process, *self.now.processes[self.stage :])
        )

    def _finished(self, numbers: Int[np.ndarray, "word role"], pieces: Int[np.ndarray, "word role"]) -> Strings:
        """The letters of some words after the later processes."""
        words = Reading.exact(numbers, self.sample.symbols, torch.from_numpy(pieces).to(self.sample.device))
        for process in self.now.processes[self.stage :]:
            words = self.sample.after(process, words)
        return self.sample.letters(words.numbers.cpu().numpy())

    def _results(self, option: Option) -> Int[np.ndarray, "token"]:
        """What an operation writes: 0 for nothing, and the end symbol for a segment that the data lack."""
        operation, symbols = option.operation, self.sample.symbols
        names, layer = [*[""] * FIRST_SEGMENT, *symbols.inventory.segments], self.sample.layer(operation)
        donors = self._donors(operation.path)[self.word, self.place] if isinstance(operation, Agree) else 0
        pairs, which = np.unique(self.symbol * len(names) + donors, return_inverse=True)
        results = []
        for old, donor in (divmod(pair, len(names)) for pair in pairs.tolist()):
            acts = not option.kind or (names[old] and option.kind in symbols.inventory.properties_of(names[old]))
            new = layer.result(names[old], names[donor]) if acts else None
            results.append(old if new is None else symbols.inventory.numbers.get(new, END) if new else 0)
        return np.array(results)[which]

    def _donors(self, path: tuple[str, ...]) -> Int[np.ndarray, "word role"]:
        if path not in self._followed:
            self._followed[path] = (
                self.words.numbers.gather(1, self.words.follow(path)).expand_as(self.words.numbers).cpu().numpy()
            )
        return self._followed[path]

    @cached_property
    def _followed(self) -> dict[tuple[str, ...], Int[np.ndarray, "word role"]]:
        return {}

    def _agreements(self, word: int, place: int, old: str, new: str) -> Iterator[Option]:
        inventory, names = self.sample.symbols.inventory, self.sample.symbols.symbols
        for path in catalogues.DONORS.get(kind := inventory.class_of(old), ()):
            if (donor := self._donors(path)[word, place]) >= FIRST_SEGMENT:
                had, has, given = (inventory.properties_of(segment) for segment in (old, new, names[donor]))
                for named in catalogues.AGREEMENTS[kind]:
                    if (has ^ given).isdisjoint(named) and not (had ^ has).isdisjoint(named) if named else has == given:
                        yield Option(Agree(named, path), kind)


def _conditions(
    tests: Tests, words: Rows, places: Rows, effect: Float[np.ndarray, "2 token"], known: Iterable[Condition]
) -> Iterator[tuple[float, Condition]]:
    """The best condition for some tokens, with its gain; or a context that is `known` already, if that gains more."""
    options = [tuple(tests.best(tests.reached(words, places), effect, net_gain))]
    for when in dict.fromkeys(map(context, known)):
        met = tests.words.meets([when], len(tests.words.roles)).cpu().numpy()[words, places, 0]
        options.append((float(net_gain(effect @ met, 1)), when))
    yield max(options, key=itemgetter(0))  # type: ignore[misc]


def _condition(option: Option, found: Condition) -> Condition:
    named = isinstance(option.operation, Replace | Insert) or any(
        t.path == ("here",) and t.truth and t.has[0] == "/" for t in found
    )
    return ordered([*found, *([] if named or option.kind == "segment" else [Test(("here",), option.kind)])])


def _with_change(rule: Rule, change: Change, pieces: set[int], first: bool) -> Rule:
    def changed(span: Span) -> Span:
        return replace(span, changes=(change, *span.changes) if first else (*span.changes, change))

    return replace(
        rule,
        pieces=tuple(changed(p) if at in pieces and isinstance(p, Span) else p for at, p in enumerate(rule.pieces)),
    )


def _operations(old: str, new: str, inventory: Inventory) -> Iterator[Option]:
    """The ways to say that `old` became `new`: by its tone, its diacritics, its case or its features, or outright."""
    if not old or not new:
        yield Option(Delete(), inventory.class_of(old)) if old else Option(Insert(new), "")
        return
    had, has = (dict.fromkeys(sounds.decompose(segment)[1]) for segment in (old, new))
    before, after = inventory.features_of(old), inventory.features_of(new)
    added, removed = "".join(c for c in has if c not in had), "".join(sorted(c for c in had if c not in has))
    general: list[Operation] = [Modify("".join(c for c in has if c in inventory.tones), inventory.tones)]
    general += [Modify(added, sounds.ASPIRATION if removed and removed in sounds.ASPIRATION else removed), Lowercase()]
    fitting = [operation for operation in general if operation.apply(old, inventory) == new]
    if not fitting and (plain := Modify(added, removed).apply(old, inventory)) not in (old, new):  # two changes in one
        yield from (*_operations(old, plain, inventory), *_operations(plain, new, inventory))
    if not fitting:
        general = [Shift(tuple(sorted(after - before)), tuple(sorted(before - after)))] * (len(before ^ after) <= FEW)
        general += [Become(inventory.bare(new))] * (inventory.class_of(old) == inventory.class_of(new))
        fitting = [operation for operation in general if operation.apply(old, inventory) == new]
    yield from (Option(operation, inventory.class_of(old)) for operation in (*fitting, Replace(old, new)))
