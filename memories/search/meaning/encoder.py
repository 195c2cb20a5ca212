"""Texts to vectors, with the converted model."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import ctranslate2
import numpy as np
from sentencepiece import SentencePieceProcessor

from memories.search.meaning.files import TOKENIZER
from memories.search.meaning.matrix import DIMENSIONS, Vectors

_MAX_TOKENS = 256
# More than fills the tokens, so that a huge text costs no more than a long one.
_MAX_CHARS = 8 * _MAX_TOKENS
_START, _END, _UNKNOWN = 0, 2, 3
_UNKNOWN_PIECE = ("\N{REPLACEMENT CHARACTER}", 20.0)

# The pieces of a text, each with its rarity: the negative logarithm of its frequency.
Spelling = list[tuple[str, float]]


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._pieces = SentencePieceProcessor(model_proto=(folder / TOKENIZER.name).read_bytes())
        # One core for indexing, and another so that a question never waits behind it.
        self._model = ctranslate2.Encoder(str(folder), inter_threads=2, intra_threads=1)

    def tokens(self, text: str) -> list[int]:
        # XLM-RoBERTa numbers each piece one higher than SentencePiece, whose 0 is "unknown".
        return [_START, *(n + 1 if n else _UNKNOWN for n in self._split(text)), _END]

    def spelling(self, text: str) -> Spelling:
        pieces = self._pieces
        return [
            (pieces.id_to_piece(n).lstrip("▁"), -pieces.get_score(n)) if n else _UNKNOWN_PIECE
            for n in self._split(text)
        ]

    def _split(self, text: str) -> list[int]:
        pieces: list[int] = self._pieces.encode(text[:_MAX_CHARS].encode(errors="replace"))
        return pieces[: _MAX_TOKENS - 2]

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text."""
        tokens = [self.tokens(text) for text in texts]
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        for batch in _batches([len(one) for one in tokens]):
            output = self._model.forward_batch([tokens[place] for place in batch])
            vectors[batch] = np.asarray(output.last_hidden_state)[:, 0]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Places of texts that are alike in length, since a batch is padded to its longest.

    A batch is no larger than one long text: more is hardly faster, and its buffers stay in memory.
    """
    places = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    start = 0
    while start < len(places):
        end = start + _MAX_TOKENS // lengths[places[start]]
        yield places[start:end]
        start = end
