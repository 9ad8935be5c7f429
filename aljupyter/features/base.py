"""Documents as numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

import numpy as np
import scipy

from ..arrays import Ints, Matrix
from ..corpus import Documents
from ..lazy import cached_property


class Encoder(Protocol):
    """Fitted to a corpus, it gives other documents the same blocks. It can be pickled."""

    def __call__(self, documents: Documents) -> dict[str, Matrix]: ...


@dataclass(frozen=True, eq=False)
class Features:
    """Named blocks of float32 features, each with one row for each document."""

    #: Which features these are, in words that results record.
    name: str
    documents: Documents
    blocks: Mapping[str, Matrix]
    encoder: Encoder
    #: The blocks of the classes' phrases. They travel with the features, to workers that have no network.
    phrases: dict[tuple[str, ...], Mapping[str, Matrix]] = field(default_factory=dict, kw_only=True)

    def __len__(self) -> int:
        return len(self.documents)

    @cached_property
    def matrix(self) -> Matrix:
        """The blocks side by side, for models and strategies that want one matrix."""
        blocks = list(self.blocks.values())
        if len(blocks) == 1:
            return blocks[0]
        return (
            scipy.sparse.hstack(blocks, format="csr")
            if any(map(scipy.sparse.issparse, blocks))
            else np.hstack(blocks)
        )

    def take(self, docs: Ints) -> Self:
        blocks = {name: block[docs] for name, block in self.blocks.items()}
        return replace(self, documents=self.documents.take(docs), blocks=blocks)

    def of(self, documents: Documents) -> Self:
        """The same kind of features, for other documents."""
        return replace(self, documents=documents, blocks=self.encoder(documents))

    def of_texts(self, texts: list[str]) -> Self:
        """For texts that have no metadata, such as made-up examples and descriptions."""
        no_metadata = self.documents.metadata.iloc[:0].reindex(range(len(texts)))
        return self.of(Documents(np.array(texts, object), no_metadata))

    def followed_by(self, other: Self) -> Self:
        blocks = {
            name: scipy.sparse.vstack([block, other.blocks[name]], format="csr")
            if scipy.sparse.issparse(block)
            else np.vstack([block, other.blocks[name]])
            for name, block in self.blocks.items()
        }
        return replace(self, documents=self.documents.followed_by(other.documents), blocks=blocks)
