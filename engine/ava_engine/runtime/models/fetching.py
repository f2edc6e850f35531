"""Brings the hub's models into AVA's folder. Nothing here needs the store's key or changes a setting."""

import time

from ava_engine.arrays import pack
from ava_engine.passphrase.whisper import encoder_weights
from ava_engine.runtime.models.catalog import CAMPPLUS, ENCODER_FILE, HUB, WHISPER, is_installed
from ava_engine.runtime.models.download import PATIENT_S, download
from ava_engine.runtime.models.networks import store_network
from ava_engine.runtime.workspace import Workspace
from ava_engine.values import Progress, part_of

_RETRY_AFTER_S = 24 * 3600


def fetch_model(workspace: Workspace, name: str, progress: Progress, *, answer_within_s: float = PATIENT_S) -> None:
    home = workspace.home
    home.create()
    share = 0.95 if name == WHISPER else 0.4  # Of the time; fitting a back end takes the rest.
    file = download(HUB[name], home.folder / "downloads", part_of(progress, 0, share), answer_within_s=answer_within_s)
    if name == WHISPER:
        home.write(f"models/{name}/{ENCODER_FILE}", pack(encoder_weights(file)))
    else:
        store_network(home, name, file.read_bytes(), name, part_of(progress, share, 1))
    home.remove(f"downloads/{file.name}")


def note_removal(workspace: Workspace, name: str) -> None:
    """So that set-up does not bring it back."""
    if name in HUB:
        workspace.home.write(f"models/{name}.removed", b"")


def note_failure(workspace: Workspace, name: str) -> None:
    workspace.home.write(f"models/{name}.failed", b"")


def has_failed_before(workspace: Workspace, name: str) -> bool:
    return workspace.home.has(f"models/{name}.failed")


def _has_failed_lately(workspace: Workspace, name: str) -> bool:
    if not has_failed_before(workspace, name):
        return False
    failed_at = (workspace.home.folder / "models" / f"{name}.failed").stat().st_mtime
    return abs(time.time() - failed_at) < _RETRY_AFTER_S


def due_at_set_up(workspace: Workspace) -> list[str]:
    """The recommended models that are missing, except where the user chose otherwise or the hub failed lately."""
    return [
        name
        for name in HUB
        if not is_installed(workspace, name)
        and not workspace.home.has(f"models/{name}.removed")
        and not (name == CAMPPLUS and workspace.settings.network)
        and not _has_failed_lately(workspace, name)
    ]
