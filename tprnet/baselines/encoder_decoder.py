"""Training and using an encoder-decoder through the same calls as `ReduplicationNet`."""

import copy
from collections.abc import Callable, Iterable
from typing import Self, overload

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from tprnet.baselines.seq2seq import Seq2Seq
from tprnet.datasets import scoring
from tprnet.datasets.corpus import Corpus, Pairs
from tprnet.datasets.dataset import Dataset, prepare
from tprnet.datasets.queries import Query, check_lengths
from tprnet.errors import InputError, NotFittedError
from tprnet.files.reading import as_corpus
from tprnet.files.settings import SegmentList, settle
from tprnet.forms import limits
from tprnet.forms.encoding import EMPTY, END, FIRST_SEGMENT, Words, encode
from tprnet.forms.segmenter import Form

_CHECK_EVERY = 100  # steps between looks at the held-out pairs
_HELD_OUT = 0.1
_MOST_HELD_OUT = 500


class EncoderDecoder(nn.Module):
    """An SRNN or GRU encoder-decoder.

    `attention` is False, "position" (the paper's equation 3) or "dot"; True means "dot". Training holds
    out a tenth of the pairs and keeps the weights that do best on them. It halves the rate when they
    stop improving, and ends after `patience` steps without gain, or after `max_steps`. Dropout is 0.1, or
    0.3 on fewer than 500 pairs. Adam's rate is 0.005 for a GRU and 0.003 for an SRNN.
    """

    def __init__(
        self,
        cell: str = "gru",
        attention: bool | str = True,
        *,
        embedding: int = 16,
        hidden: int = 64,
        rate: float | None = None,
        batch_size: int = 100,
        dropout: float | None = None,
        max_steps: int = 10_000,
        patience: int = 1200,
        segments: SegmentList = None,
        vowels: SegmentList = None,
    ) -> None:
        super().__init__()
        if cell not in ("gru", "srnn"):
            raise InputError(f"The cell must be 'gru' or 'srnn', not {cell!r}.")
        if attention not in (True, False, None, "dot", "position"):
            raise InputError(f"Attention must be True, False, 'dot' or 'position', not {attention!r}.")
        self.cell, self.attention = cell, "dot" if attention is True else attention or None
        self.embedding, self.hidden, self.dropout = embedding, hidden, dropout
        self.rate = rate or (0.005 if cell == "gru" else 0.003)
        self.batch_size, self.max_steps, self.patience = batch_size, max_steps, patience
        self.settings = self.inventory = settle(segments, vowels)
        self.network: Seq2Seq | None = None
        self.steps = self.growth = 0  # steps trained; the most that an output exceeded its stem by
        self.anchor: Tensor
        self.register_buffer("anchor", torch.zeros(0), persistent=False)  # follows `.to(device)`

    @torch.inference_mode(False)
    def fit(self, pairs: Corpus | Pairs, seed: int = 0, until: Callable[[Self], bool] | None = None) -> Self:
        """Learn from the pairs. `until`, if given, is asked every 20 steps whether to stop there."""
        data = prepare(as_corpus(pairs), self.settings)
        if data.corpus.tags:
            raise InputError("EncoderDecoder does not read tags. Fit one on each tag's pairs.")
        device = self.anchor.device
        self.inventory, self.growth = data.inventory, int((data.outputs.lengths - data.stems.lengths).max())
        with torch.random.fork_rng([device] if device.type == "cuda" else []), torch.enable_grad():
            torch.default_generator.manual_seed(seed)
            if device.type == "cuda":
                torch.cuda.default_generators[device.index].manual_seed(seed)
            symbols = FIRST_SEGMENT + len(data.inventory) + 1  # the last stands for any unseen segment
            roles = int(data.stems.lengths.max()) + 2
            dropout = self.dropout if self.dropout is not None else 0.3 if len(data) < 500 else 0.1
            network = Seq2Seq(symbols, roles, self.cell, self.attention, self.embedding, self.hidden, dropout)
            self.network = network.to(device)
            self._train(self.network, data, np.random.default_rng(seed), until)
        return self

    @overload
    def predict(self, stems: Form) -> Form: ...
    @overload
    def predict(self, stems: list[str] | list[Form]) -> list[Form]: ...
    def predict(self, stems: Form | Iterable[Form]) -> Form | list[Form]:
        """Decode greedily. A segment that training never saw cannot be written."""
        query = Query.of(stems, None, self.inventory)
        words = self._encode(query)
        outputs = np.empty(len(words), dtype=object)
        for rows in words.buckets(cells=16_000):
            symbols = self._greedy(words[rows])[0].cpu().numpy()
            outputs[rows] = query.spell_out(rows, symbols, (*self.inventory.segments, "�"), self.inventory.segmenter)
        return query.answer(outputs.tolist())

    def score(self, pairs: Corpus | Pairs) -> float:
        corpus = as_corpus(pairs).with_spaces_read()
        return scoring.score(lambda asked: self.predict(list(asked.stems)), corpus, self.inventory.segmenter).accuracy

    def attention_weights(self, stem: Form) -> Float[np.ndarray, "step role"]:
        """A row for each predicted segment and the end symbol; a column for ⋊, each stem segment and ⋉."""
        weights = self._greedy(self._encode(Query.of(stem)))[1]
        if weights is None:
            raise InputError("This model has no attention. Build it with attention=True.")
        return weights[0].cpu().numpy()

    def _encode(self, query: Query) -> Words:
        words, alphabet = encode(query.stems, self.inventory.segmenter, self.inventory.segments)
        check_lengths(query.stems, words, limits.PREDICTED_STEM)
        return words.renumbered(np.arange(FIRST_SEGMENT + len(alphabet)).clip(max=FIRST_SEGMENT + len(self.inventory)))

    def _tensor(self, words: Words) -> Int[Tensor, "batch role"]:
        return torch.from_numpy(words.padded()).to(self.anchor.device)

    @torch.no_grad()
    def _greedy(self, stems: Words) -> tuple[Int[Tensor, "batch step"], Float[Tensor, "batch step role"] | None]:
        if self.network is None:
            raise NotFittedError("This model has not learned anything yet. Call fit first.")
        longest = int(stems.lengths.max())
        return self.network.eval().greedy(self._tensor(stems), 3 * longest + max(self.growth, 0) + 1)

    def _loss(self, network: Seq2Seq, data: Dataset, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        """The mean cross-entropy of the output segments, and whether each word is wholly right."""
        outputs = self._tensor(data.outputs[rows])
        scores = network(self._tensor(data.stems[rows]), outputs[:, :-1].masked_fill(outputs[:, :-1] == END, EMPTY))
        targets = outputs[:, 1:]
        loss = nn.functional.cross_entropy(scores.flatten(0, 1), targets.flatten(), ignore_index=EMPTY)
        return loss, ((scores.argmax(dim=-1) == targets) | (targets == EMPTY)).all(dim=1)

    def _train(
        self, network: Seq2Seq, data: Dataset, random: np.random.Generator, until: Callable[[Self], bool] | None
    ) -> None:
        order = random.permutation(len(data))
        held_out, rows = np.split(order, [min(max(1, round(_HELD_OUT * len(data))), _MOST_HELD_OUT)])
        rows = rows if len(rows) else held_out
        optimizer = torch.optim.Adam(network.parameters(), self.rate, fused=True)
        best, best_weights, lowest, last_gain = (-1.0, 0.0), network.state_dict(), torch.inf, 0
        for self.steps in range(1, self.max_steps + 1):  # noqa: B020
            batch = random.choice(rows, min(self.batch_size, len(rows)), replace=False)
            optimizer.zero_grad()
            self._loss(network.train(), data, batch)[0].backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            if until and self.steps % 20 == 0 and until(self):
                return
            if self.steps % _CHECK_EVERY and self.steps < self.max_steps:
                continue
            with torch.no_grad():
                loss, right = self._loss(network.eval(), data, held_out)
            merit = (right.float().mean().item(), -loss.item())
            if merit[0] > best[0] or loss.item() < 0.98 * lowest:
                lowest, last_gain = min(lowest, loss.item()), self.steps
            if merit > best:
                best, best_weights = merit, copy.deepcopy(network.state_dict())
            stalled = self.steps - last_gain
            if stalled >= self.patience or (right.all() and loss < 3e-4):
                break
            # The rate also falls over the last third of the steps, so that a slow learner settles.
            if (stalled and stalled % (5 * _CHECK_EVERY) == 0) or self.steps in self._late_steps():
                optimizer.param_groups[0]["lr"] /= 2
        network.load_state_dict(best_weights)

    def _late_steps(self) -> list[int]:
        return [round(share * self.max_steps / _CHECK_EVERY) * _CHECK_EVERY for share in (0.65, 0.8, 0.9)]
