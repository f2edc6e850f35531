"""Builds the packages' decoder: PyAV on an FFmpeg that only reads audio, under the LGPL.

PyAV's own wheels bring the GPL video encoders x264 and x265, in 100 MB of libraries.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import urllib.request
from importlib import metadata
from pathlib import Path

from ava_engine.runtime.models.download import sha256_of
from installer.run import ROOT, say

VERSION = "9.0.2"
SOURCE_URL = f"https://ffmpeg.org/releases/ffmpeg-{VERSION}.tar.xz"
_SHA256 = "8c3850283eb25fa026482078a04051e0be17347b09ef81a0849bec15a96e002e"
ARCHIVE = ROOT / "build" / f"ffmpeg-{VERSION}.tar.xz"
FOLDER = ROOT / "build" / "decoder"
SOURCE = FOLDER / f"ffmpeg-{VERSION}"
_SITE = FOLDER / "site"
_PREFIX = FOLDER / "ffmpeg"

_PARTS = {
    "demuxer": "aac aiff amr asf au avi caf flac matroska mov mp3 mpegts nistsphere ogg w64 wav",
    "parser": "aac aac_latm ac3 amr flac gsm mpegaudio opus vorbis",
    "decoder": "aac aac_latm ac3 adpcm_* alac amrnb amrwb eac3 flac g723_1 gsm gsm_ms ilbc mace3 mace6 "
    "mp1float mp2float mp3float opus pcm_* qcelp shorten speex truespeech vorbis wma*",
    "filter": "aformat aresample",
}
OPTIONS = [
    "--disable-everything",
    "--disable-autodetect",  # Links to nothing that the building machine happens to have.
    "--disable-network",
    "--disable-programs",
    "--disable-doc",
    "--disable-debug",
    "--disable-x86asm",  # Needs no assembler. Decoding is a small share of AVA's work.
    "--disable-static",
    "--enable-shared",
    *(f"--enable-{kind}={','.join(names.split())}" for kind, names in _PARTS.items()),
]


def _run(command: list[str], folder: Path, variables: dict[str, str] | None = None) -> None:
    log = FOLDER / "build.log"
    with log.open("ab") as output:
        result = subprocess.run(command, cwd=folder, env=os.environ | (variables or {}), stdout=output, stderr=output)
    if result.returncode:
        sys.exit(f"The decoder could not be built; the reason is at the end of {log}.")


def _fetch_through_apt() -> None:
    """Debian keeps the same archive, and its mirror may be all that a build machine can reach."""
    ask = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    for mirror in set(subprocess.run(ask, capture_output=True, text=True).stdout.split()):
        address = f"{mirror}pool/main/f/ffmpeg/ffmpeg_{VERSION}.orig.tar.xz"
        fetch = ["/usr/lib/apt/apt-helper", "download-file", address, str(ARCHIVE), f"SHA256:{_SHA256}"]
        if not subprocess.run(fetch, capture_output=True).returncode:
            return


def _fetch_source() -> None:
    if not ARCHIVE.exists() and shutil.which("apt-get"):
        _fetch_through_apt()
    if not ARCHIVE.exists():
        try:
            with urllib.request.urlopen(SOURCE_URL, timeout=60) as response:
                ARCHIVE.write_bytes(response.read())
        except OSError as error:
            sys.exit(f"{SOURCE_URL} could not be downloaded ({error}); put a copy at {ARCHIVE}.")
    if sha256_of(ARCHIVE) != _SHA256:
        sys.exit(f"{ARCHIVE} is not FFmpeg {VERSION}: its hash is wrong. Delete it, and build again.")


def _build_ffmpeg() -> None:
    shutil.unpack_archive(ARCHIVE, FOLDER)
    shell = ["bash", "-c"]
    variables: dict[str, str] = {}
    options = [*OPTIONS, f"--prefix={_PREFIX.as_posix()}"]
    if sys.platform == "win32":
        shell = [str(Path(os.environ.get("MSYS2_ROOT", r"C:\msys64"), "usr", "bin", "bash.exe")), "-lc"]
        variables = {"MSYSTEM": "UCRT64", "CHERE_INVOKING": "1"}
        options.append("--extra-ldflags=-static")  # Otherwise the libraries need MinGW's own beside them.
    script = f'./configure "$@" && make -j{os.cpu_count() or 1} && make install'
    _run([*shell, script, "configure", *options], SOURCE, variables)


def _build_pyav() -> None:
    libraries = _PREFIX / ("bin" if sys.platform == "win32" else "lib")
    if sys.platform == "win32":
        variables = {"INCLUDE": str(_PREFIX / "include"), "LIB": str(libraries)}
    else:
        variables = {
            "PKG_CONFIG_PATH": str(libraries / "pkgconfig"),
            "CFLAGS": "-O1 -g0",  # It only wraps FFmpeg, and builds several times faster so.
        }
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-cache-dir", "--no-binary=av", f"--target={_SITE}"]
    _run([*pip, f"av=={metadata.version('av')}"], FOLDER, variables)
    for library in libraries.glob("*.dll"):  # Windows looks for them beside the module that needs them.
        shutil.copy(library, _SITE / "av")


def environment() -> dict[str, str]:
    """In which `import av` finds this decoder before PyAV's wheel."""
    first = {"PYTHONPATH": _SITE, "LD_LIBRARY_PATH": _PREFIX / "lib"}
    paths = {name: filter(None, [str(folder), os.environ.get(name)]) for name, folder in first.items()}
    return os.environ | {name: os.pathsep.join(folders) for name, folders in paths.items()}


def build() -> None:
    """Takes some minutes, and is kept until this recipe, PyAV or Python changes."""
    wanted = hashlib.sha256(repr((VERSION, OPTIONS, metadata.version("av"), sys.version, ROOT)).encode()).hexdigest()
    stamp = FOLDER / "built"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    say("Building an audio-only FFmpeg, and PyAV on it. The first time takes a few minutes.")
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    _fetch_source()
    _build_ffmpeg()
    _build_pyav()
    stamp.write_text(wanted)
