"""Which models are in use: the bundled ones, those from the hub, and files that the user adds."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib import metadata
from pathlib import Path

from ava_engine.arrays import pack
from ava_engine.assets import asset
from ava_engine.embedding.network import SpeakerNetwork
from ava_engine.errors import BadInput
from ava_engine.passphrase.whisper import encoder_weights
from ava_engine.runtime.models.download import HubFile, download, sha256_of
from ava_engine.runtime.workspace import Access, Workspace
from ava_engine.scoring.backend import Backend, fit_backend
from ava_engine.scoring.background import Background
from ava_engine.scoring.models import Models, bundled_models, read_model
from ava_engine.values import Progress, part_of

BUNDLED = "bundled"
WHISPER = "whisper-tiny"
CUSTOM_BACKGROUND = "background.ava"
HUB = {
    "campplus": HubFile(
        "csukuangfj/speaker-embedding-models",
        "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
        "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
        28_281_164,
        "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
    ),
    WHISPER: HubFile(
        "openai/whisper-tiny",
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        "model.safetensors",
        151_061_672,
        "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    ),
}
_ABOUT = {
    BUNDLED: "AVA's own speaker network. The lightest on the battery.",
    "campplus": "3D-Speaker's CAM++. Fewer errors, for more processor time.",
    WHISPER: "Whisper-tiny's encoder. Matches passphrases far better.",
}
_LARGEST_BYTES = 500_000_000


@dataclass(frozen=True)
class ModelInfo:
    name: str
    about: str
    installed: bool
    in_use: bool
    download_bytes: int


def _folder(workspace: Workspace, name: str) -> Path:
    """An installer's copy serves until the user installs one of their own."""
    own = workspace.home.folder / "models" / name
    return asset("pretrained", name) if not own.exists() and asset("pretrained", name).is_dir() else own


def _is_installed(workspace: Workspace, name: str) -> bool:
    return (
        name == BUNDLED or (_folder(workspace, name) / ("encoder.npz" if name == WHISPER else "backend.npz")).exists()
    )


def whisper_file(workspace: Workspace) -> Path | None:
    return _folder(workspace, WHISPER) / "encoder.npz" if _is_installed(workspace, WHISPER) else None


def _network_in_use(workspace: Workspace) -> str:
    return workspace.settings.network or ("campplus" if asset("pretrained", "campplus").is_dir() else BUNDLED)


def list_models(workspace: Workspace) -> list[ModelInfo]:
    added = [name.split("/")[1] for name in workspace.home.names("models/*/backend.npz")]
    found = []
    for name in dict.fromkeys([*_ABOUT, *added]):
        installed, size = _is_installed(workspace, name), HUB[name].size_bytes if name in HUB else 0
        in_use = installed and name in (WHISPER, _network_in_use(workspace))
        found.append(ModelInfo(name, _ABOUT.get(name, "A speaker model added from a file."), installed, in_use, size))
    return found


@lru_cache(maxsize=1)
def _with_network(background: str, name: str, folder: Path, stamp: int) -> Models:
    """Cached, because loading a network takes a moment. `stamp` tells a new file of the same name."""
    models = bundled_models(background)
    if name == BUNDLED:
        return models
    return Models(models.background, name, folder / "model.onnx", read_model(folder / "backend.npz", Backend))


def current_models(workspace: Workspace) -> Models:
    background, name = workspace.settings.background, _network_in_use(workspace)
    folder = _folder(workspace, name)
    stamp = folder.stat().st_mtime_ns if folder.exists() else 0
    if background != "custom":
        return _with_network(background, name, folder, stamp)
    custom = workspace.open().require(CUSTOM_BACKGROUND, Background)
    return replace(_with_network("default", name, folder, stamp), background=custom)


def _store_network(access: Access, name: str, file: Path, shown: str, progress: Progress) -> None:
    backend, home = fit_backend(SpeakerNetwork(file, shown), shown, progress), access.workspace.home
    with home.locked():
        home.write(f"models/{name}/model.onnx", file.read_bytes())
        home.write(f"models/{name}/backend.npz", pack(backend))
        access.change_settings(network=name)


def install_model(access: Access, name: str, progress: Progress) -> None:
    if name not in HUB:
        raise BadInput(f"AVA can download {' and '.join(HUB)}, and knows no model called “{name}”.")
    home = access.workspace.home
    home.create()
    file = download(HUB[name], home.folder / "downloads", part_of(progress, 0, 0.95 if name == WHISPER else 0.4))
    if name == WHISPER:
        home.write(f"models/{name}/encoder.npz", pack(encoder_weights(file)))
    else:
        _store_network(access, name, file, name, part_of(progress, 0.4, 1))
    file.unlink()


def add_model(access: Access, file: Path, progress: Progress) -> str:
    """A 3D-Speaker or WeSpeaker ONNX file. Returns its name."""
    if not file.is_file() or file.stat().st_size > _LARGEST_BYTES:
        raise BadInput(f"{file} is not a file of at most 500 MB.")
    digest = sha256_of(file)
    stem = re.sub(r"[^a-z0-9_-]+", "-", file.stem.lower())[:60].strip("-")
    name = "campplus" if digest == HUB["campplus"].sha256 else f"{stem or 'model'}-{digest[:6]}"
    _store_network(access, name, file, str(file), progress)
    return name


def _require_installed(workspace: Workspace, name: str) -> None:
    if name not in (installed := [model.name for model in list_models(workspace) if model.installed]):
        raise BadInput(f"No model called “{name}” is installed (there are: {', '.join(installed)}).")


def use_model(access: Access, name: str) -> None:
    _require_installed(access.workspace, name)
    if name != WHISPER:
        access.change_settings(network=name)


def remove_model(access: Access, name: str) -> None:
    _require_installed(access.workspace, name)
    if not access.workspace.home.has(f"models/{name}"):
        raise BadInput(f"“{name}” came with AVA, and cannot be removed.")
    if _network_in_use(access.workspace) == name:
        access.change_settings(network=BUNDLED)
    access.workspace.home.remove(f"models/{name}")


def manifest(models: Models, **settings: object) -> dict[str, object]:
    """What someone needs to repeat a measurement."""
    versions = {package: metadata.version(package) for package in ("ava", "numpy", "onnxruntime")}
    hashes = {"speaker_model_sha256": sha256_of(models.network_file), "models_id": models.id}
    return {**versions, "speaker_model": models.network_name, **hashes, **settings}
