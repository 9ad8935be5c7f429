"""The blocks that are made from word counts and from embeddings, with what the whole corpus teaches.

Every block has rows of length 1 (or 0, where nothing is known of a document).
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from ..arrays import Floats, Ints, Matrix, fill, spaced, unit
from .ngrams import Ngrams, fit_ngrams
from .progress import Progress, silent

#: Pairs are many and rare: at full weight they would drown the words that two short texts share.
PAIR_WEIGHT = 0.5
TOPICS = 96
#: Topics are learned from so many of the commonest n-grams, in a sample with so many entries.
TOPIC_WORDS, TOPIC_ENTRIES = 20_000, 2_000_000
#: A corpus is summed up by so many anchors, and a document by the nearest few.
ANCHORS, NEAREST = 2_048, 6
#: Anchors are learned from a sample of so many documents.
SAMPLE = 16_384
REGIONS, NICHES = 96, 224
#: How quickly two anchors stop sharing a niche as their cosine falls.
NARROWNESS = 5
CHUNK = 4_096


def _leading(symmetric: Floats, count: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues, less any that are only rounding, and their vectors."""
    values, vectors = np.linalg.eigh(symmetric.astype(float))
    count = max(1, min(count, int(np.sum(values > 1e-5 * values[-1]))))
    return values[-count:].clip(1e-12).astype(np.float32), vectors[:, -count:].astype(np.float32)


def kernel_axes(similarities: Floats, count: int) -> Floats:
    """Turns similarities to some landmarks into features whose products are similarities (Nyström)."""
    values, vectors = _leading(similarities, count)
    return vectors / np.sqrt(values)


def in_chunks(work: Callable[[Matrix], Matrix], rows: Matrix) -> Floats:
    """`work(rows)`, without holding its intermediate results for all rows at once."""
    found = np.empty((rows.shape[0], work(rows[:0]).shape[1]), np.float32)
    for start in range(0, len(found), CHUNK):
        found[start : start + CHUNK] = work(rows[start : start + CHUNK])
    return found


@dataclass(frozen=True, eq=False)
class Topics:
    """Latent semantic analysis: the main directions in which the corpus's wording varies."""

    columns: Ints
    axes: Floats
    center: Floats

    @classmethod
    def fit(cls, words: Matrix) -> Self:
        sample = words[spaced(words.shape[0], max(1, words.shape[0] * TOPIC_ENTRIES // max(words.nnz, 1)))]
        frequency = fill(sample)
        columns = np.sort(np.argsort(-frequency, kind="stable")[:TOPIC_WORDS])
        sample = sample[:, columns]
        axes = np.random.default_rng(0).standard_normal((len(columns), TOPICS + 16), np.float32)
        for _ in range(3):  # Subspace iteration. Importing scikit-learn's would take longer than it runs.
            axes = scipy.linalg.qr(sample.T @ (sample @ axes), mode="economic", check_finite=False)[0]
        placed = sample @ axes
        turn = _leading(placed.T @ placed, TOPICS)[1]
        return cls(columns, axes @ turn, placed.mean(axis=0) @ turn)

    def __call__(self, words: Matrix) -> Floats:
        def place(rows: Matrix) -> Floats:
            rows = rows[:, self.columns]
            return unit(rows @ self.axes - self.center * (np.diff(rows.indptr) > 0)[:, None])

        return in_chunks(place, words)


@dataclass(frozen=True, eq=False)
class WordEncoder:
    ngrams: Ngrams
    topics: Topics

    def __call__(self, texts: Iterable[str]) -> dict[str, Matrix]:
        return self.blocks(self.ngrams(texts))

    def blocks(self, words: Matrix) -> dict[str, Matrix]:
        return {"words": words, "topics": self.topics(words)}


def word_blocks(texts: Iterable[str], progress: Progress = silent) -> tuple[WordEncoder, dict[str, Matrix]]:
    ngrams, words = fit_ngrams(texts, progress, pair_weight=PAIR_WEIGHT)
    encoder = WordEncoder(ngrams, Topics.fit(words))
    return encoder, encoder.blocks(words)


def _links(vectors: Floats, anchors: Floats, count: int) -> Matrix:
    """For each vector, a 1 for each of its nearest anchors."""
    count = min(count, len(anchors))
    nearest = in_chunks(lambda rows: np.argpartition(rows @ anchors.T, -count)[:, -count:], vectors)
    starts = np.arange(len(vectors) + 1) * count
    ones = np.ones(nearest.size, np.float32)
    return scipy.sparse.csr_matrix(
        (ones, nearest.astype(np.int32).ravel(), starts), (len(vectors), len(anchors))
    )


@dataclass(frozen=True, eq=False)
class MeaningEncoder:
    """Describes a document by its embedding, and by the company that it keeps in the corpus.

    Neighbors mostly share a class, while their accidents of wording cancel. *Regions* tell broadly where
    the neighborhood lies; *niches* are shared only by neighborhoods that are close.
    """

    center: Floats
    anchors: Floats
    #: For each anchor, its features in these two blocks.
    places: dict[str, Floats]

    def __call__(self, vectors: Floats) -> dict[str, Matrix]:
        vectors -= self.center
        links = _links(unit(vectors), self.anchors, NEAREST)
        return {"meaning": vectors} | {name: unit(links @ place) for name, place in self.places.items()}


def meaning_blocks(vectors: Floats) -> tuple[MeaningEncoder, dict[str, Matrix]]:
    """The block "meaning" is `vectors` itself, changed in place."""
    rng = np.random.default_rng(0)
    center = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    sample = unit(vectors[rng.permutation(len(vectors))[:SAMPLE]] - center)
    anchors = sample[: min(ANCHORS, 1 + len(sample) // 2)]
    anchors = unit(_links(sample, anchors, 1).T @ sample)  # One step of k-means.
    links = _links(sample, anchors, NEAREST)
    around = unit(links.T @ sample)
    near = np.exp(NARROWNESS * (around @ around[:512].T - 1))
    places = {
        "regions": around @ _leading(around.T @ around, REGIONS)[1],
        "niches": near @ kernel_axes(near[:512], NICHES),
    }
    shares = (fill(links) / links.nnz).astype(np.float32)
    encoder = MeaningEncoder(center, anchors, {name: at - shares @ at for name, at in places.items()})
    return encoder, encoder(vectors)
