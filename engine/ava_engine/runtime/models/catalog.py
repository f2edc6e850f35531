"""Which models are in use: the bundled ones, those from the hub, and files that the user adds."""

from dataclasses import dataclass, replace
from functools import lru_cache
from importlib import metadata
from pathlib import Path

from ava_engine.assets import asset
from ava_engine.runtime.models.download import HubFile, sha256_of
from ava_engine.runtime.models.networks import BACKEND_FILE, NETWORK_FILE, refit_if_outdated
from ava_engine.runtime.workspace import Workspace
from ava_engine.scoring.backend import Backend
from ava_engine.scoring.background import Background
from ava_engine.scoring.models import Models, bundled_models, read_model
from ava_engine.values import Progress, no_progress

BUNDLED = "bundled"
CAMPPLUS = "campplus"
WHISPER = "whisper-tiny"
CUSTOM_BACKGROUND = "background.ava"
ENCODER_FILE = "encoder.npz"
HUB = {
    CAMPPLUS: HubFile(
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
    CAMPPLUS: "3D-Speaker's CAM++. Fewer errors, for more processor time.",
    WHISPER: "Whisper-tiny's encoder. Finds a wrong word in a passphrase more often.",
}


@dataclass(frozen=True)
class ModelInfo:
    name: str
    about: str
    installed: bool
    in_use: bool
    is_removable: bool
    download_bytes: int


def _folder(workspace: Workspace, name: str) -> Path:
    """An installer's copy serves until the user installs one of their own."""
    own = workspace.home.folder / "models" / name
    return asset("pretrained", name) if not own.exists() and asset("pretrained", name).is_dir() else own


def is_installed(workspace: Workspace, name: str) -> bool:
    last_written = ENCODER_FILE if name == WHISPER else BACKEND_FILE
    return name == BUNDLED or (_folder(workspace, name) / last_written).exists()


def whisper_file(workspace: Workspace) -> Path | None:
    return _folder(workspace, WHISPER) / ENCODER_FILE if is_installed(workspace, WHISPER) else None


def network_in_use(workspace: Workspace) -> str:
    """The user's choice, or else the best that is there."""
    return workspace.settings.network or (CAMPPLUS if is_installed(workspace, CAMPPLUS) else BUNDLED)


def list_models(workspace: Workspace) -> list[ModelInfo]:
    added = [name.split("/")[1] for name in workspace.home.names(f"models/*/{BACKEND_FILE}")]
    chosen = (WHISPER, network_in_use(workspace))
    return [
        ModelInfo(
            name,
            about=_ABOUT.get(name, "A speaker model added from a file."),
            installed=is_installed(workspace, name),
            in_use=is_installed(workspace, name) and name in chosen,
            is_removable=workspace.home.has(f"models/{name}"),
            download_bytes=HUB[name].size_bytes if name in HUB else 0,
        )
        for name in dict.fromkeys([*_ABOUT, *added])
    ]


@lru_cache(maxsize=1)
def _with_network(background: str, name: str, folder: Path, stamp: int) -> Models:
    """Cached, because loading a network takes a moment. `stamp` tells a new file of the same name."""
    models = bundled_models(background)
    if name == BUNDLED:
        return models
    return Models(models.background, name, folder / NETWORK_FILE, read_model(folder / BACKEND_FILE, Backend))


def current_models(workspace: Workspace, progress: Progress = no_progress) -> Models:
    """Slow once after an upgrade, if an installed network has to be fitted again."""
    name = network_in_use(workspace)
    refit_if_outdated(workspace.home, name, progress)
    folder = _folder(workspace, name)
    stamp = folder.stat().st_mtime_ns if folder.exists() else 0
    background = workspace.settings.background
    if background != "custom":
        return _with_network(background, name, folder, stamp)
    custom = workspace.open().require(CUSTOM_BACKGROUND, Background)
    return replace(_with_network("default", name, folder, stamp), background=custom)


def manifest(models: Models, **settings: object) -> dict[str, object]:
    """What someone needs to repeat a measurement."""
    versions = {package: metadata.version(package) for package in ("ava", "numpy", "onnxruntime")}
    hashes = {"speaker_model_sha256": sha256_of(models.network_file), "models_id": models.id}
    return {**versions, "speaker_model": models.network_name, **hashes, **settings}
