"""Every change of models that a user can make. Each one ends by retraining the profiles."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ava_engine.errors import BadInput
from ava_engine.runtime.models import catalog
from ava_engine.runtime.models.download import sha256_of
from ava_engine.runtime.models.fetching import fetch_model, note_removal
from ava_engine.runtime.models.networks import store_network
from ava_engine.runtime.people.voices import retrain_all
from ava_engine.runtime.workspace import Access, Workspace
from ava_engine.values import Progress, part_of

_LARGEST_BYTES = 500_000_000


@contextmanager
def _then_retraining(workspace: Workspace, progress: Progress) -> Iterator[Progress]:
    """Gives the change its share of the progress."""
    yield part_of(progress, 0, 0.7)
    catalog.current_models(workspace, part_of(progress, 0.7, 0.8))  # One that was installed long ago is fitted again.
    retrain_all(workspace, part_of(progress, 0.8, 1))


def install_model(access: Access, name: str, progress: Progress) -> None:
    if name not in catalog.HUB:
        raise BadInput(f"AVA can download {' and '.join(catalog.HUB)}, and knows no model called “{name}”.")
    with _then_retraining(access.workspace, progress) as fetching:
        fetch_model(access.workspace, name, fetching)
        if name != catalog.WHISPER:
            access.change_settings(network=name)


def _name_for(file: Path) -> str:
    digest = sha256_of(file)
    if digest == catalog.HUB[catalog.CAMPPLUS].sha256:
        return catalog.CAMPPLUS
    stem = re.sub(r"[^a-z0-9_-]+", "-", file.stem.lower())[:60].strip("-")
    return f"{stem or 'model'}-{digest[:6]}"


def add_model(access: Access, file: Path, progress: Progress) -> str:
    """A 3D-Speaker or WeSpeaker ONNX file. Returns its name."""
    if not file.is_file() or file.stat().st_size > _LARGEST_BYTES:
        raise BadInput(f"{file} is not a file of at most 500 MB.")
    name = _name_for(file)
    with _then_retraining(access.workspace, progress) as fitting:
        store_network(access.workspace.home, name, file.read_bytes(), str(file), fitting)
        access.change_settings(network=name)
    return name


def _installed(workspace: Workspace, name: str) -> catalog.ModelInfo:
    installed = {model.name: model for model in catalog.list_models(workspace) if model.installed}
    if name not in installed:
        raise BadInput(f"No model called “{name}” is installed (there are: {', '.join(installed)}).")
    return installed[name]


def use_model(access: Access, name: str, progress: Progress) -> None:
    _installed(access.workspace, name)
    if name != catalog.WHISPER:
        with _then_retraining(access.workspace, progress):
            access.change_settings(network=name)


def remove_model(access: Access, name: str, progress: Progress) -> None:
    workspace = access.workspace
    if not _installed(workspace, name).is_removable:
        raise BadInput(f"“{name}” came with AVA, and cannot be removed.")
    with _then_retraining(workspace, progress):
        if catalog.network_in_use(workspace) == name:
            access.change_settings(network=catalog.BUNDLED)
        note_removal(workspace, name)
        workspace.home.remove(f"models/{name}")


def use_background(access: Access, name: str, progress: Progress) -> None:
    if name == "custom" and not access.workspace.home.has(catalog.CUSTOM_BACKGROUND):
        raise BadInput("There is no custom background model yet; make one with: ava train-background FOLDER")
    with _then_retraining(access.workspace, progress):
        access.change_settings(background=name)
