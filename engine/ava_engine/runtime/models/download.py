"""Fetches one pinned file from the Hugging Face hub, and resumes where an earlier try stopped.

huggingface_hub is not used: its version 2.9 starts again after a cancel, can be cancelled only every 10 MB, and retries
a refused connection for 23 s.
"""

import hashlib
import http.client
import os
import ssl
import threading
import time
import urllib.error
import urllib.request
from concurrent import futures
from dataclasses import dataclass
from pathlib import Path

from ava_engine.errors import Refused
from ava_engine.values import Progress

_TIMEOUT_S = 20
PATIENT_S = 90
_CHUNK_BYTES = 1 << 18


class HubUnreachable(Refused):
    """The network failed, so no other file could be had either."""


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


def _answer(request: urllib.request.Request, within_s: float, progress: Progress) -> http.client.HTTPResponse:
    """On a thread of its own: a socket's timeout starts again at each address, and does not cover finding them."""
    import truststore  # The OS's own certificates, which a frozen Python would not otherwise find.

    answer = futures.Future[http.client.HTTPResponse]()

    def ask() -> None:
        try:
            context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            answer.set_result(urllib.request.urlopen(request, timeout=_TIMEOUT_S, context=context))
        except Exception as error:  # Raised again in the caller's thread.
            answer.set_exception(error)

    threading.Thread(target=ask, name="hub", daemon=True).start()
    deadline = time.monotonic() + within_s
    while not futures.wait([answer], timeout=0.1).done:
        progress("Connecting", 0)
        if time.monotonic() > deadline:
            raise TimeoutError("no answer")
    return answer.result()


def _continue(wanted: HubFile, partial: Path, have: int, progress: Progress, answer_within_s: float) -> None:
    request = urllib.request.Request(wanted.url, headers={"Range": f"bytes={have}-"} if have else {})
    with _answer(request, answer_within_s, progress) as response:
        is_resumed = response.status == http.HTTPStatus.PARTIAL_CONTENT
        with partial.open("ab" if is_resumed else "wb") as file:
            while file.tell() <= wanted.size_bytes and (chunk := response.read1(_CHUNK_BYTES)):
                file.write(chunk)
                progress("Downloading", min(1, file.tell() / wanted.size_bytes))


def download(wanted: HubFile, folder: Path, progress: Progress, *, answer_within_s: float = PATIENT_S) -> Path:
    """The verified file, which the caller removes."""
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f"{wanted.sha256}.part"
    partial.touch()
    have = partial.stat().st_size
    try:
        if have < wanted.size_bytes:
            _continue(wanted, partial, have, progress, answer_within_s)
    except urllib.error.HTTPError as error:
        error.close()  # It holds the connection.
        raise Refused(f"The hub would not give {wanted.file} (HTTP {error.code}), so nothing was changed.") from error
    except (OSError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise HubUnreachable(
            f"The download failed ({cause}), so nothing was changed; it will resume if you try again."
        ) from error
    if partial.stat().st_size < wanted.size_bytes:
        raise Refused("The download was cut short, so nothing was changed; it will resume if you try again.")
    if sha256_of(partial) != wanted.sha256:
        partial.unlink()
        raise Refused("The download was damaged (its hash is wrong), so nothing was changed.")
    return partial
