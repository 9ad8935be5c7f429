"""TF-IDF of words and word pairs.

Python sees each distinct stretch between spaces once. All that grows with the corpus is done by Arrow
and NumPy, a chunk at a time, which is quick and lets other threads run.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy

from ..arrays import Floats, Ints, Matrix
from ..lazy import cached_property
from .cache import remembered
from .progress import WORDS, Progress, batches, silent
from .tokens import phrase, simplified, words

# An occurrence is one 64-bit number: first token, second token, document within its chunk.
# One sort then does all the counting. Without its document, the number stands for the n-gram.
TOKEN_BITS, DOC_BITS = 25, 13
NO_TOKEN, UNKNOWN = 0, 1
CHUNK_CHARACTERS = 2_000_000
#: In a smaller corpus than this, a word is kept even if only one document has it.
TINY = 200


@dataclass(frozen=True)
class _Counts:
    """One chunk: its n-grams in order, and for each in turn the documents that have it and how often."""

    size: int
    grams: Ints
    frequency: Ints
    docs: Ints
    counts: Ints


def _runs(ordered: Ints) -> tuple[Ints, Ints]:
    """Where each run of equal values starts, and its length."""
    starts = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    first = np.flatnonzero(starts)
    return first, np.diff(first, append=len(ordered))


def _count(texts: list[str], ids_of: Callable[[str], tuple[int, ...]]) -> _Counts:
    split = pc.ascii_split_whitespace(
        pa.array(map(simplified, texts), pa.large_binary()).view(pa.large_string())
    )
    stretches = split.flatten().dictionary_encode()
    distinct = list(map(ids_of, stretches.dictionary.to_pylist()))
    offsets = np.cumsum([0, *map(len, distinct)])
    ids = pa.LargeListArray.from_arrays(offsets, np.fromiter(chain.from_iterable(distinct), np.int64))
    ids = ids.take(stretches.indices)
    tokens = ids.flatten().to_numpy()
    docs = np.repeat(np.arange(len(texts)), np.diff(ids.offsets.to_numpy()[split.offsets.to_numpy()]))

    found = tokens << (TOKEN_BITS + DOC_BITS) | docs
    found = np.concatenate([found, (found[:-1] | tokens[1:] << DOC_BITS)[docs[:-1] == docs[1:]]])
    found.sort()
    first, counts = _runs(found)
    found = found[first]
    grams = found >> DOC_BITS
    first, frequency = _runs(grams)
    docs = (found & ((1 << DOC_BITS) - 1)).astype(np.int16)
    counts = counts.astype(np.min_scalar_type(counts.max(initial=0)))
    return _Counts(len(texts), grams[first], frequency.astype(np.int16), docs, counts)


def _count_all(texts: list[str], id_of: Callable[[str], int]) -> Iterator[_Counts]:
    ids_of = lru_cache(1 << 18)(lambda stretch: tuple(map(id_of, words(stretch))))
    for chunk in batches(texts, CHUNK_CHARACTERS, 1 << DOC_BITS):
        yield _count(chunk, ids_of)


@dataclass(frozen=True, eq=False)
class Ngrams:
    """A fitted vocabulary. Called with texts, it gives their rows: 1 + log(count), times idf, of length 1."""

    token_ids: dict[str, int]
    #: For each column, its n-gram's number (ascending) and its inverse document frequency.
    grams: Ints
    idf: Floats

    def __len__(self) -> int:
        return len(self.grams)

    def __call__(self, texts: Iterable[str]) -> Matrix:
        chunks = _count_all(list(texts), lambda token: self.token_ids.get(token, UNKNOWN))
        return self._stack(map(self._weigh, chunks))

    def names(self, columns: Ints) -> list[str]:
        """The word or pair of each of these columns. `spans` finds them in a text."""
        token = self._token_of_id
        first, second = _tokens(self.grams[columns])
        return [phrase(token[a], token[b]) if b else token[a] for a, b in zip(first, second, strict=True)]

    @cached_property
    def _token_of_id(self) -> dict[int, str]:
        return {number: token for token, number in self.token_ids.items()} | {NO_TOKEN: ""}

    def _weigh(self, chunk: _Counts) -> Matrix:
        columns = np.searchsorted(self.grams, chunk.grams).clip(max=len(self) - 1).astype(np.int32)
        known = self.grams[columns] == chunk.grams
        kept = np.repeat(known, chunk.frequency)
        columns, docs = np.repeat(columns[known], chunk.frequency[known]), chunk.docs[kept].astype(np.int32)
        values = (1 + np.log(chunk.counts[kept], dtype=np.float32)) * self.idf[columns]
        rows = scipy.sparse.csr_matrix((values, (docs, columns)), shape=(chunk.size, len(self)))
        lengths = np.sqrt(np.bincount(docs, values * values, chunk.size), dtype=np.float32)
        rows.data /= np.repeat(lengths, np.diff(rows.indptr))
        return rows

    def _stack(self, parts: Iterable[Matrix]) -> Matrix:
        return scipy.sparse.vstack(
            [scipy.sparse.csr_matrix((0, len(self)), dtype=np.float32), *parts], format="csr"
        )


def _tokens(grams: Ints) -> tuple[Ints, Ints]:
    return np.divmod(grams, 1 << TOKEN_BITS)


def _vocabulary(chunks: list[_Counts], least: int, most: int) -> tuple[Ints, Ints]:
    """The `most` commonest n-grams that are in at least `least` documents, and in how many they are."""
    # A chunk's frequency fits where the document was, so again one sort does the work.
    found = np.concatenate([chunk.grams << DOC_BITS | (chunk.frequency - 1) for chunk in chunks])
    found.sort()
    extra = np.empty(len(found), np.int16)
    np.bitwise_and(found, (1 << DOC_BITS) - 1, out=extra, casting="unsafe")
    found >>= DOC_BITS
    first, lengths = _runs(found)
    frequency = np.add.reduceat(extra, first, dtype=np.int32) + lengths
    kept = np.flatnonzero(frequency >= least)
    if len(kept) > most:
        kept = np.sort(kept[np.argsort(-frequency[kept], kind="stable")[:most]])
    if not len(kept):  # Models need a column, even if it is empty.
        return np.array([NO_TOKEN]), np.array([0])
    return found[first[kept]], frequency[kept]


def fit_ngrams(
    texts: Iterable[str],
    progress: Progress = silent,
    *,
    min_df: int = 2,
    most: int = 1_000_000,
    pair_weight: float = 1,
) -> tuple[Ngrams, Matrix]:
    """The vocabulary of `texts`, and their rows as float32 CSR.

    It holds words and pairs of words. A pair's idf is multiplied by `pair_weight`.
    """
    texts = list(texts)

    def compute() -> dict[str, Any]:
        ngrams, rows = _fit(texts, progress, min_df, most, pair_weight)
        return {
            "tokens": np.frombuffer(json.dumps(ngrams.token_ids).encode(), np.uint8),
            "grams": ngrams.grams,
            "idf": ngrams.idf,
            "data": rows.data,
            "indices": rows.indices,
            "indptr": rows.indptr,
        }

    kept = remembered(f"ngrams {min_df} {most} {pair_weight}", texts, compute)
    ngrams = Ngrams(json.loads(kept["tokens"].tobytes()), kept["grams"], kept["idf"])
    return ngrams, scipy.sparse.csr_matrix(
        (kept["data"], kept["indices"], kept["indptr"]), (len(texts), len(ngrams))
    )


def _fit(
    texts: list[str], progress: Progress, min_df: int, most: int, pair_weight: float
) -> tuple[Ngrams, Matrix]:
    ids: dict[str, int] = {}
    chunks, done = [], 0
    last_id = (1 << TOKEN_BITS) - 1
    for chunk in _count_all(texts, lambda token: ids.setdefault(token, min(len(ids) + 2, last_id))):
        chunks.append(chunk)
        done += chunk.size
        progress(WORDS, done, len(texts))

    grams, frequency = _vocabulary(chunks, min_df if len(texts) >= TINY else 1, most)
    used = np.zeros(len(ids) + 2, bool)
    for tokens in _tokens(grams):
        used[tokens] = True
    idf = (1 + np.log((1 + len(texts)) / (1 + frequency))).astype(np.float32)
    idf[_tokens(grams)[1] != NO_TOKEN] *= pair_weight
    ngrams = Ngrams({token: number for token, number in ids.items() if used[number]}, grams, idf)

    parts = []
    while chunks:  # Each chunk is let go as soon as it is weighed.
        progress(WORDS, done, len(texts))
        parts.append(ngrams._weigh(chunks.pop(0)))
    return ngrams, ngrams._stack(parts)
