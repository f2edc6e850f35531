"""An installed speaker network on disk: the repaired ONNX file, and the back end that was fitted to it."""

import threading
from functools import cache

from ava_engine.arrays import pack
from ava_engine.assets import asset
from ava_engine.embedding.ensemble import Ensemble
from ava_engine.embedding.repair import repaired
from ava_engine.runtime.models.download import sha256_of
from ava_engine.scoring.backend import fit_backend
from ava_engine.store.home import Home
from ava_engine.values import Progress

NETWORK_FILE = "model.onnx"
BACKEND_FILE = "backend.npz"
_METHOD_FILE = "method.txt"
_refitting = threading.Lock()


@cache
def _method() -> bytes:
    """Names the network that runs beside an installed one, and by its back end the way of fitting."""
    return " ".join(sha256_of(asset("models", name)) for name in ("speaker.onnx", BACKEND_FILE)).encode()


def store_network(home: Home, name: str, published: bytes, shown_as: str, progress: Progress) -> None:
    network = repaired(published, shown_as)
    backend = fit_backend(Ensemble(network, shown_as), shown_as, progress)
    with home.locked():
        home.write(f"models/{name}/{NETWORK_FILE}", network)
        home.write(f"models/{name}/{BACKEND_FILE}", pack(backend))
        home.write(f"models/{name}/{_METHOD_FILE}", _method())  # Last, so that a crash before it means another fit.


def is_outdated(home: Home, name: str) -> bool:
    """Whether another version of AVA installed it. 0.1.0 did not repair networks, and wrote no method."""
    return home.has(f"models/{name}/{NETWORK_FILE}") and home.read(f"models/{name}/{_METHOD_FILE}") != _method()


def refit_if_outdated(home: Home, name: str, progress: Progress) -> None:
    """The new back end changes `Models.id`, and so each profile is retrained from its takes."""
    with _refitting:
        if is_outdated(home, name):
            published = home.read(f"models/{name}/{NETWORK_FILE}") or b""
            store_network(home, name, published, f"The speaker model “{name}”", progress)
