"""Running the network on one stem, and recording what each layer does."""

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from tprnet.analysis.derivation import Derivation, Grid, morphs
from tprnet.analysis.sentences import sentence
from tprnet.analysis.terms import absence
from tprnet.datasets.queries import Query
from tprnet.forms.encoding import FIRST_SEGMENT
from tprnet.forms.segmenter import Form, Segments, spell
from tprnet.grammar.landmarks import RAMP_SLOTS, Weights
from tprnet.grammar.rules import Rule, Written
from tprnet.layers import AffixLayer, Reading, RuleLayer
from tprnet.learning.descent import steady
from tprnet.model.batches import batches
from tprnet.model.lacking import lacking
from tprnet.model.model import Model
from tprnet.model.prediction import candidates, listed_outputs
from tprnet.tpr import Decoder, Roles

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
        fillers, cuts = (each[0] for each in layer.trace(stems))
        given, cell = inventory.split(stem), batch.tags[0] if batch.tags else None
        segments = model.grammar.base(given, inventory, cell)
        names = [
            inventory.segments[symbol - FIRST_SEGMENT] for symbol in Decoder(stems.symbols).best(fillers[1:-1]).tolist()
        ]
        written = [
            Written(name, *source) for name, source in zip(names, _sources(layer, stems, cuts.tolist()), strict=True)
        ]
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
        )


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
