"""Texts to unit vectors that lie close where the meanings do."""

import threading
from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from ..arrays import Floats, unit
from ..corpus import hash_contents
from .cache import STORED, VectorCache
from .download import DEFAULT_MODEL, fetch_model, unavailable
from .networks import Network, OnnxNetwork, TorchNetwork, onnx_file
from .progress import DOWNLOAD, MEANINGS, Progress, batches, silent

#: About half a second's work for one core. Each step is saved, reported, and a chance to stop.
STEP_CHARACTERS, STEP_TEXTS = 40_000, 400
LOOKUP = 8192

_loaded: dict[str, Network] = {}


def check_runnable(model: str) -> None:
    """Refuse a name or folder that nothing installed can run."""
    if model != DEFAULT_MODEL and not onnx_file(Path(model)) and not find_spec("sentence_transformers"):
        raise ValueError(
            f"The model {model!r} needs an extra: pip install 'aljupyter[transformers]'. Without it, "
            "features= can be a folder that holds tokenizer.json and model.onnx."
        )


def network(model: str = DEFAULT_MODEL, waiting: Callable[[], None] = lambda: None) -> Network:
    """The network of this name or folder, loaded once in each process."""
    if model not in _loaded:
        check_runnable(model)
        folder = fetch_model(waiting) if model == DEFAULT_MODEL else Path(model)
        weights = onnx_file(folder)
        _loaded[model] = OnnxNetwork(folder, weights) if weights else TorchNetwork(model, waiting)
    return _loaded[model]


def embed(texts: Iterable[str], model: str = DEFAULT_MODEL, progress: Progress = silent) -> Floats:
    """A float32 unit vector for each text, the same whether it is made now or found in the cache."""
    texts = list(texts)
    if not texts:
        return embed([""], model, progress)[:0]
    places, distinct = pd.factorize(hash_contents(text.encode(errors="replace") for text in texts))
    first = np.unique(places, return_index=True)[1]
    net = network(model, lambda: progress(DOWNLOAD, 0, len(texts)))
    vectors, done = None, 0
    for rows, found in _vectors(net, model, distinct.tolist(), [texts[row] for row in first]):
        if vectors is None:
            vectors = np.empty((len(distinct), found.shape[1]), np.float32)
        vectors[rows] = unit(found.astype(np.float32))
        done += len(rows)
        progress(MEANINGS, done + len(texts) - len(distinct), len(texts))
    assert vectors is not None
    return vectors if len(distinct) == len(texts) else vectors[places]


def _vectors(
    net: Network, model: str, keys: list[int], texts: list[str]
) -> Iterator[tuple[list[int], Floats]]:
    """Positions and their vectors: first the cached ones, then the others as they are made."""
    cache = VectorCache(net.key)
    missing = []
    for start in range(0, len(keys), LOOKUP):
        cached = cache.get(keys[start : start + LOOKUP])
        rows = range(start, min(start + LOOKUP, len(keys)))
        missing += [row for row in rows if keys[row] not in cached]
        if found := [row for row in rows if keys[row] in cached]:
            yield found, np.array([cached[keys[row]] for row in found])
    threads, start = _threads() if missing else 1, 0
    for batch in batches([texts[row] for row in missing], STEP_CHARACTERS * threads, STEP_TEXTS * threads):
        made = missing[start : start + len(batch)]
        start += len(batch)
        try:
            vectors = unit(net(batch, threads)).astype(STORED)
        except Exception as error:  # ONNX Runtime's and the tokenizer's errors have no narrower base.
            raise unavailable(model, error) from error
        cache.put({keys[row]: vector for row, vector in zip(made, vectors, strict=True)})
        yield made, vectors


def _threads() -> int:
    """A script may use every core. Work behind a widget leaves one for the coder."""
    from joblib import cpu_count

    behind = threading.current_thread() is not threading.main_thread()
    return min(max(1, cpu_count() - behind), 8)
