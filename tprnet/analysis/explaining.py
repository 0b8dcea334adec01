"""Running the network on one stem, and recording what each layer does."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from tprnet.analysis.alternations import in_words
from tprnet.analysis.derivation import Derivation, Grid, leipzig, morphs
from tprnet.analysis.sentences import scope, sentence
from tprnet.analysis.terms import absence
from tprnet.datasets.queries import Query
from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import Form, Segments, spell
from tprnet.grammar.landmarks import RAMP_SLOTS, Weights
from tprnet.grammar.processes import INSERTED, Written
from tprnet.grammar.prosody import annotate
from tprnet.grammar.rules import Rule
from tprnet.layers import AffixLayer, Reading, RuleLayer
from tprnet.learning.proposing.arranging import skeleton
from tprnet.learning.proposing.descent import steady
from tprnet.model.batches import batches
from tprnet.model.lacking import lacking
from tprnet.model.model import Model
from tprnet.model.prediction import candidates, listed_outputs
from tprnet.tpr import Roles

_WORTH_SHOWING = 0.02


@torch.no_grad()
def explain(model: Model, stem: Form, tags: str | None, roles: Roles, rule: int | None = None) -> Derivation:
    """The derivation by the rule that the gate picks, or by `rule`."""
    query = Query.of([stem], tags)
    with steady():
        batch = next(batches(model, query))
        number = int(batch.chosen()) if rule is None else rule
        layer, stems = model.network.rules[number], batch.stems
        inventory, data = stems.symbols.inventory, layer.export()
        trace = layer.trace(stems)
        given, cell = inventory.split(stem), batch.tags[0] if batch.tags else None
        segments = model.grammar.base(given, inventory, cell)
        fillers, stages = trace.output.fillers, model.network.stages(stems, number, trace)
        words = [_written(stages[0].word, _sources(layer, stems, trace.cuts[0].tolist()))]
        for before, step in pairwise(stages):
            fillers, sources = step.bound(fillers, before.word), [(INSERTED, None), *(each[1:] for each in words[-1])]
            moved = sources[1:] if step.sources is None else [sources[at] for at in step.sources[0, 1:-1].tolist()]
            words.append(_written(step.word, moved))
        fillers, written, names = fillers[0], words[-1], [each.segment for each in words[-1]]
        reduplicant = [part.fillers[0, 0, : int(part.lengths.argmax())] for part in layer.reduplicant(stems, hard=True)]
        output = inventory.segmenter.join_like(stem, names)
        ranked = dict(candidates(model, query)[0])
        return Derivation(
            stem=stem,
            output=output,
            tags=cell,
            stem_segments=segments,
            output_segments=tuple(names),
            origins=tuple(each.origin for each in written),
            copied=tuple(
                sorted({w.origin for w in written if w.origin is not None and data.pieces[w.piece].reduplicant})
            ),
            morphs=morphs(data, written, stem, inventory.segmenter),
            rule=number,
            rule_text=sentence(data, model.network.inventory) if model.grammar.has_pattern else "No pattern was found",
            probability=ranked.get(output, 0.0),
            alternatives=tuple(
                (form, share) for form, share in ranked.items() if form != output and share >= _WORTH_SHOWING
            ),
            listed=tuple(form for form in listed_outputs(model, query)[0] if form != spell(output)),
            new_segments=batch.new_segments if model.training else (),
            components=stems.symbols.components,
            S=roles.bind(stems.fillers[0]),
            R=roles.bind(torch.cat([fillers[:0], *reduplicant])),
            O=roles.bind(fillers),
            **_scanner_grids(layer, data, stems, segments),
            blends=tuple(_blends(piece) for piece, _ in layer.pieces if isinstance(piece, AffixLayer)),
            alternant=() if segments == given else segments,
            base=inventory.spell(segments),
            missing=tuple(f"the stem {absence(cut)}" for cut, _ in lacking(model, batch, number)),
            steps=tuple(_steps(model, number, data, words, stem, segments, inventory)),
            syllables=tuple(stems.has("syllable start")[0, 1:].nonzero()[:, 0].tolist()),
            gloss=model.glosses.get(spell(stem), ""),
        )


def _written(word: Reading, sources: Sequence[tuple[int, int | None]]) -> list[Written]:
    names = (word.symbols.symbols[symbol] for symbol in word.numbers[0, 1:-1].tolist())
    return [Written(name, *source) for name, source in zip(names, sources, strict=True)]


def _steps(
    model: Model,
    number: int,
    rule: Rule,
    words: list[list[Written]],
    stem: Form,
    segments: Segments,
    inventory: Inventory,
) -> Iterator[tuple[str, str, str]]:
    def segmented(word: Iterable[Written]) -> str:
        return leipzig(morphs(rule, list(word), stem, inventory.segmenter))

    known = model.network.inventory
    copied = (
        list(skeleton(rule).write(segments, annotate(segments, inventory), inventory)) if rule.changes else words[0]
    )
    yield (
        f"rule {number + 1}",
        segmented(copied),
        sentence(rule, known, False) if model.grammar.has_pattern else "No pattern was found",
    )
    if copied != words[0]:
        yield (
            "change",
            segmented(words[0]),
            "; ".join(f"in {scope(rule, each)}, {in_words(each, known)}" for each in rule.changes),
        )
    for process, before, after in zip(model.grammar.processes, words, words[1:], strict=False):
        yield from [("process", segmented(after), in_words(process, known))] * (before != after)


def _sources(layer: RuleLayer, stems: Reading, cuts: list[list[int]]) -> list[tuple[int, int | None]]:
    """The piece and the stem position that each output segment comes from."""
    sources: list[tuple[int, int | None]] = []
    for number, ((piece, _), (start, end)) in enumerate(zip(layer.pieces, cuts, strict=True)):
        if isinstance(piece, AffixLayer):
            sources += [(number, None)] * end
        else:
            kept = [True] * end if piece.changes is None else piece.changes(stems, hard=True)[1][0].tolist()
            sources += [(number, at) for at in range(start, end) if kept[at]]
    return sources


def _cut_names(layer: RuleLayer, rule: Rule) -> list[str]:
    """What each of a rule's scanners is for."""
    uses: dict[int, list[str]] = {}
    copies = [n for n, piece in enumerate(rule.pieces) if piece.reduplicant and piece in rule.spans]
    for number, (piece, first) in enumerate(layer.pieces):
        if isinstance(piece, AffixLayer):
            continue
        span = f"span {copies.index(number) + 1}" if number in copies and len(copies) > 1 else "span"
        for cut, side, inner in ((piece.start, "start", number > 0), (piece.end, "end", number + 1 < len(rule.pieces))):
            name = f"{span} {side}" if number in copies else "pivot" if inner else f"base {side}"
            if cut is not None and name not in uses.setdefault(first + cut, []):
                uses[first + cut].append(name)
    given = [cut for scanner in layer.scanners for cut in scanner.cuts]
    return [cut.name if isinstance(cut, Weights) else " = ".join(uses[at]) for at, cut in enumerate(given)]


def _scanner_grids(layer: RuleLayer, rule: Rule, stems: Reading, segments: Segments) -> dict[str, Grid]:
    names = tuple(_cut_names(layer, rule))
    gaps = tuple(f"{left}|{right}" for left, right in zip(("⋊", *segments), (*segments, "⋉"), strict=True))
    exported = [cut for scanner in layer.scanners for cut in scanner.export()]
    used = [
        (at, way)
        for at, cut in enumerate(exported)
        for way in (0, 1)
        if any(name.startswith(RAMP_SLOTS[way::2]) for name, _ in cut.weights)
    ]
    labels = tuple(f"{names[at]}, {('forward', 'backward')[way]}" for at, way in used)
    counts = torch.cat([scanner.scan(stems).counts[0] for scanner in layer.scanners], dim=-1)
    counts = counts[:, [way for _, way in used], [at for at, _ in used]].T
    return {
        "cuts": Grid("Probability of each cut", names, gaps, _array(layer.cuts(stems)[0, :, 0]), "scanner", "gap"),
        "counts": Grid("The scanners' two scalars", labels, gaps, _array(counts), "count", "gap"),
    }


def _blends(affix: AffixLayer) -> Grid:
    """Each place's blend. Its share of ε is the chance that the affix has ended."""
    blends, lengths = (each[0] for each in affix.distributions())
    ended = lengths.cumsum(dim=0)[:-1, None]
    places = tuple(str(place + 1) for place in range(len(blends)))
    values = _array(torch.cat([ended, (1 - ended) * blends], dim=1))
    return Grid(
        "Blend at each place of the affix", places, ("ε", *affix.inventory.segments), values, "place", "segment"
    )


def _array(values: Float[Tensor, "row column"]) -> Float[np.ndarray, "row column"]:
    return values.cpu().numpy()
