"""What the user's `features=` asks for, and how each stage of it is built."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ..arrays import Matrix, is_sparse
from ..corpus import Corpus, Documents
from ..corpus.loading import checked_matrix
from ..messages import unknown
from .base import Features
from .download import DEFAULT_MODEL
from .embeddings import check_runnable, embed
from .encoders import Blocks, Combined, Meanings, Transformed, as_block, refuse_new_documents
from .metadata import MetadataEncoder
from .progress import Progress

_ALSO = (
    "features= also takes a matrix, a scikit-learn transformer, a model's folder, or a model's full name, "
    "such as 'sentence-transformers/all-mpnet-base-v2'. To learn from columns, name them with metadata=."
)


@runtime_checkable
class Recipe(Protocol):
    """Builds features without the network."""

    def build(self, documents: Documents, progress: Progress) -> Features: ...


def is_matrix(spec: Any) -> bool:
    if isinstance(spec, list | tuple):
        return not any(isinstance(row, str) for row in spec)
    return hasattr(spec, "__array__") or is_sparse(spec)


@dataclass(frozen=True, eq=False)
class Parts:
    """The recipe for words, a matrix or a transformer's output, with metadata beside it."""

    words: bool = False
    matrix: Matrix | None = None
    transformer: Transformed | None = None
    metadata: bool = False

    def build(self, documents: Documents, progress: Progress) -> Features:
        blocks: Blocks = {}
        names, encoder = [], Combined()
        if self.words:
            from .blocks import word_blocks

            words, blocks = word_blocks(documents.texts, progress)
            names, encoder = ["words"], Combined(words=words)
        elif self.transformer is not None:
            blocks = self.transformer.fit(documents)
            names, encoder = [type(self.transformer.transformer).__name__], Combined(matrix=self.transformer)
        elif self.matrix is not None:
            blocks = {"matrix": self.matrix}
            names, encoder = ["a ready matrix"], Combined(matrix=refuse_new_documents)
        if self.metadata:
            metadata = MetadataEncoder(documents.metadata)
            blocks = {**blocks, "metadata": metadata(documents.metadata)}
            names, encoder = [*names, "metadata"], replace(encoder, metadata=metadata)
        return Features(" + ".join(names) or "raw text", documents, blocks, encoder)


def with_meanings(features: Features, model: str, progress: Progress) -> Features:
    """The second stage. It shares the first one's blocks."""
    from .blocks import meaning_blocks

    assert isinstance(features.encoder, Combined)
    blocks_of, blocks = meaning_blocks(embed(features.documents.texts, model, progress))
    encoder = replace(features.encoder, meanings=Meanings(model, blocks_of))
    name = f"{features.name} + {Path(model).name}"
    return Features(name, features.documents, {**features.blocks, **blocks}, encoder)


def plan(corpus: Corpus, spec: Any) -> tuple[Recipe, str | None]:
    """The first stage, and the embedding model of the second if there is one."""
    metadata = bool(corpus.metadata)
    if spec is None:
        return Parts(), None
    if isinstance(spec, str | os.PathLike):
        model = _model(spec)
        if corpus.text:
            return Parts(words=True, metadata=metadata), model
        if corpus.matrix is None:
            return Parts(metadata=True), None
        spec = corpus.matrix
    if is_matrix(spec):
        block = as_block(checked_matrix(spec, len(corpus.table)), "The features")
        whole = np.array_equal(corpus.first_row, np.arange(block.shape[0]))
        return Parts(matrix=block if whole else block[corpus.first_row], metadata=metadata), None
    if isinstance(spec, type):
        raise TypeError(f"features= needs an object, not a class. Write {spec.__name__}() with the brackets.")
    if hasattr(spec, "fit_transform") and hasattr(spec, "transform"):
        from sklearn.base import clone

        if not corpus.text and not metadata:
            raise ValueError(
                "A transformer needs texts or metadata to read. Name them with text= or metadata=."
            )
        transformer = Transformed(clone(spec, safe=False), reads_text=bool(corpus.text))
        return Parts(transformer=transformer, metadata=metadata and transformer.reads_text), None
    if isinstance(spec, Recipe):
        return spec, None
    raise TypeError(f"features= cannot be this {type(spec).__name__}. Use 'auto' or 'words'. {_ALSO}")


def _model(spec: Any) -> str | None:
    named = {"auto": DEFAULT_MODEL, "words": None}
    if spec in named:
        return named[spec]
    folder = Path(spec).expanduser()
    if spec and folder.is_dir():
        model = str(folder.resolve())
    elif isinstance(spec, str) and re.fullmatch(r"\w[\w.-]*/[\w.-]+", spec):
        model = spec
    elif isinstance(spec, str) and not re.search(r"[/\\]", spec):
        raise ValueError(f"{unknown('kind of features', spec, named)} {_ALSO}")
    else:
        raise ValueError(f"There is no folder {str(spec)!r}. Give features= the folder that holds the model.")
    check_runnable(model)
    return model
