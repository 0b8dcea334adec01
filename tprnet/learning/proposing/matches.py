"""The spans of a stem that write a stretch of its output: exactly, or with a segment changed, skipped or put in."""

import numpy as np
import torch
from jaxtyping import Float

from tprnet.forms import sounds
from tprnet.forms.encoding import FIRST_SEGMENT, Words
from tprnet.forms.inventory import Inventory
from tprnet.layers.lattice import Lattice, Matches
from tprnet.learning.recipes import EDIT, FEW, ORDINARY, SLIGHT


def edit_scores(inventory: Inventory, lenient: bool) -> Float[np.ndarray, "symbol symbol"]:
    """The log odds of writing one symbol for another. Column 0 is for writing nothing.

    Being `lenient` stands in for the processes that are not learned yet.
    """
    scores = np.full((FIRST_SEGMENT + len(inventory),) * 2, -np.inf)
    own = scores[FIRST_SEGMENT:, FIRST_SEGMENT:]
    if lenient:
        kinds = np.array([inventory.class_of(segment) for segment in inventory.segments])
        letters = np.array([sounds.decompose(segment)[0].lower() or segment for segment in inventory.segments])
        own[kinds[:, None] == kinds], own[letters[:, None] == letters] = np.log(EDIT), np.log(SLIGHT)
        scores[FIRST_SEGMENT:, 0] = np.log(np.where(kinds == "mark", SLIGHT, EDIT))
    np.fill_diagonal(own, 0)
    return scores


def near_matches(lattice: Lattice, stems: Words, scores: Float[np.ndarray, "symbol symbol"]) -> Matches:
    """From each start, follow the best alignment within a band. A span may have one edit in every few segments."""
    lenient = np.isfinite(scores[:, 0]).any()
    band = np.arange(-FEW, 2) if lenient else np.zeros(1, int)  # segments written, less segments read
    source, target = stems.padded()[:, 1:], np.pad(lattice.outputs.padded()[:, 1:], ((0, 0), (0, 1)))
    target = np.maximum(target, 1)  # past the end nothing matches, and nothing stands for a skip
    gaps = np.arange(source.shape[1])
    allowed = np.minimum(gaps, stems.lengths[:, None] - gaps) <= ORDINARY // 2
    opens = allowed & (gaps < stems.lengths[:, None])
    word, start, offset = np.nonzero(opens[..., None] & np.isfinite(scores[source[..., None], target[:, None]]))
    best, found = np.tile(np.where(band == 0, 0, -np.inf), (len(word), 1)), []
    for read in range(source.shape[1] - 1):
        symbol, ends = source[word, start + read], start + read + 1
        places = (offset[:, None] + read + band).clip(0, target.shape[1] - 1)
        ended = best + scores[symbol[:, None], target[word[:, None], places]]
        ended[ended < np.log(EDIT) * (1 + read // FEW) + np.log(SLIGHT) * FEW] = -np.inf
        skipped, best = best[:, 1:] + scores[symbol, :1], ended.copy()
        best[:, :-1] = np.maximum(best[:, :-1], skipped)
        best[:, 1:] = np.maximum(best[:, 1:], ended[:, :-1] + np.log(EDIT))
        # A span may end in a mark that it skips.
        ended[:, :-1] = np.where(scores[symbol, :1] > np.log(EDIT), np.maximum(ended[:, :-1], skipped), ended[:, :-1])
        fits = offset[:, None] + read + band < lattice.outputs.lengths[word, None]
        row, lag = np.nonzero(np.isfinite(ended) & fits & allowed[word, ends][:, None])
        found.append(
            (word[row], start[row], ends[row], offset[row], offset[row] + read + 1 + band[lag], ended[row, lag])
        )
        alive = (best.max(axis=1) > np.log(EDIT) * (2 + read // FEW)) & (ends < stems.lengths[word])
        if not alive.any():
            break
        word, start, offset, best = word[alive], start[alive], offset[alive], best[alive]
    words, starts, stops, offsets, reached, score = (
        torch.from_numpy(np.concatenate(each)).to(lattice.first.device) for each in zip(*found, strict=True)
    )
    first_gap, first_node = words * len(gaps), lattice.first[words]
    return Matches(first_gap + starts, first_gap + stops, first_node + offsets, first_node + reached, score[:, None])
