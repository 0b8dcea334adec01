"""The recurrent network: an encoder, a decoder, and optional global attention."""

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from tprnet.forms.encoding import EMPTY, END, START


class Seq2Seq(nn.Module):
    """`attention` is None, "position" (the paper's equation 3) or "dot"."""

    def __init__(
        self, symbols: int, roles: int, cell: str, attention: str | None, embedding: int, hidden: int, dropout: float
    ) -> None:
        super().__init__()
        recurrence = nn.GRU if cell == "gru" else nn.RNN
        self.attention = attention
        self.embedding = nn.Embedding(symbols, embedding)
        self.dropout = nn.Dropout(dropout)
        self.encoder = recurrence(embedding, hidden, batch_first=True)
        self.decoder = recurrence(embedding, hidden, batch_first=True)
        if cell == "srnn":  # with torch's default weights, an SRNN forgets the stem before it can learn to keep it
            for layer in (self.encoder, self.decoder):
                nn.init.orthogonal_(layer.get_parameter("weight_hh_l0"))
                layer.get_parameter("weight_ih_l0").data *= 0.5
        if attention:
            self.query = nn.Linear(hidden, roles if attention == "position" else hidden)
        width = 2 * hidden if attention else hidden
        self.readout = nn.Sequential(nn.Linear(width, hidden), nn.Tanh(), nn.Linear(hidden, symbols))

    def forward(
        self, stems: Int[Tensor, "batch role"], written: Int[Tensor, "batch step"]
    ) -> Float[Tensor, "batch step symbol"]:
        """Scores for the symbol after each of `written` (teacher forcing)."""
        memory, state = self._encode(stems)
        states, _ = self.decoder(self.dropout(self.embedding(written)), state)
        return self._read(states, memory, stems)[0]

    def greedy(
        self, stems: Int[Tensor, "batch role"], most: int
    ) -> tuple[Int[Tensor, "batch step"], Float[Tensor, "batch step role"] | None]:
        """The likeliest symbol at each step (EMPTY after END), and the attention weights."""
        memory, state = self._encode(stems)
        symbol = torch.full_like(stems[:, :1], START)
        done = torch.zeros_like(symbol, dtype=torch.bool)
        symbols, weights = list[Tensor](), list[Tensor]()
        while len(symbols) < most and not done.all():
            output, state = self.decoder(self.embedding(symbol), state)
            scores, attended = self._read(output, memory, stems)
            symbol = scores.argmax(dim=-1).masked_fill(done, EMPTY)
            done = done | (symbol == END)
            symbols.append(symbol)
            weights += [] if attended is None else [attended]
        return torch.cat(symbols, dim=1), torch.cat(weights, dim=1) if weights else None

    def _encode(
        self, stems: Int[Tensor, "batch role"]
    ) -> tuple[Float[Tensor, "batch role hidden"], Float[Tensor, "1 batch hidden"]]:
        memory, _ = self.encoder(self.dropout(self.embedding(stems)))
        last = (stems != EMPTY).sum(dim=1) - 1
        return memory, memory[torch.arange(len(stems), device=stems.device), last][None]

    def _read(
        self,
        states: Float[Tensor, "batch step hidden"],
        memory: Float[Tensor, "batch role hidden"],
        stems: Int[Tensor, "batch role"],
    ) -> tuple[Float[Tensor, "batch step symbol"], Float[Tensor, "batch step role"] | None]:
        if not self.attention:
            return self.readout(states), None
        scores = self.query(states)
        if self.attention == "dot":
            scores = scores @ memory.mT / memory.shape[-1] ** 0.5
        else:  # positions past the longest training stem have no weights, and get no attention
            scores = nn.functional.pad(scores, (0, stems.shape[1] - scores.shape[2]), value=-torch.inf)
        weights = scores.masked_fill((stems == EMPTY)[:, None], -torch.inf).softmax(dim=-1)
        return self.readout(torch.cat([states, weights @ memory], dim=-1)), weights
