"""Fetches one pinned file from the Hugging Face hub, and resumes where an earlier try stopped."""

import hashlib
import http.client
import os
import ssl
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from ava_engine.errors import Refused
from ava_engine.values import Progress

_TIMEOUT_S = 20
_CHUNK_BYTES = 1 << 18


@dataclass(frozen=True)
class HubFile:
    repository: str
    revision: str
    file: str
    size_bytes: int
    sha256: str

    @property
    def url(self) -> str:
        hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
        return f"{hub}/{self.repository}/resolve/{self.revision}/{self.file}"


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _continue(wanted: HubFile, partial: Path, have: int, progress: Progress) -> None:
    import truststore  # The OS's own certificates, which a frozen Python would not otherwise find.

    request = urllib.request.Request(wanted.url, headers={"Range": f"bytes={have}-"} if have else {})
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    with urllib.request.urlopen(request, timeout=_TIMEOUT_S, context=context) as response:
        is_resumed = response.status == http.HTTPStatus.PARTIAL_CONTENT
        with partial.open("ab" if is_resumed else "wb") as file:
            while file.tell() <= wanted.size_bytes and (chunk := response.read1(_CHUNK_BYTES)):
                file.write(chunk)
                progress("Downloading", min(1, file.tell() / wanted.size_bytes))


def download(wanted: HubFile, folder: Path, progress: Progress) -> Path:
    """The verified file, which the caller removes."""
    folder.mkdir(parents=True, exist_ok=True)
    (partial := folder / f"{wanted.sha256}.part").touch()
    try:
        if (have := partial.stat().st_size) < wanted.size_bytes:
            _continue(wanted, partial, have, progress)
    except urllib.error.HTTPError as error:
        raise Refused(f"The hub would not give {wanted.file} (HTTP {error.code}), so nothing was changed.") from error
    except (OSError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise Refused(
            f"The download failed ({cause}), so nothing was changed; it will resume if you try again."
        ) from error
    if partial.stat().st_size < wanted.size_bytes:
        raise Refused("The download was cut short, so nothing was changed; it will resume if you try again.")
    if sha256_of(partial) != wanted.sha256:
        partial.unlink()
        raise Refused("The download was damaged (its hash is wrong), so nothing was changed.")
    return partial
