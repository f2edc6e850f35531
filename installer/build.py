"""Freezes the app into dist/AVA, and makes this system's package from it."""

import argparse
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from ava_engine.errors import AvaError
from ava_engine.runtime.models.catalog import HUB, is_installed
from ava_engine.runtime.models.fetching import fetch_model
from ava_engine.runtime.models.networks import refit_if_outdated
from ava_engine.runtime.workspace import Workspace
from ava_engine.values import no_progress
from avagui.icon import shield
from installer import packages
from installer.run import ROOT, say

EXTRA = ROOT / "build" / "extra"
_NOT_FROZEN = {"librosa", "scipy"}


def _distributions(name: str, found: dict[str, metadata.Distribution]) -> dict[str, metadata.Distribution]:
    for needed in map(Requirement, metadata.requires(name) or []):
        key = needed.name.lower()
        if key not in {*found, *_NOT_FROZEN} and (not needed.marker or needed.marker.evaluate({"extra": ""})):
            found[key] = metadata.distribution(needed.name)
            _distributions(needed.name, found)
    return found


def third_party_notices() -> str:
    sections = []
    for _, one in sorted(_distributions("ava", {}).items()):
        names = ("LICEN", "COPYING", "NOTICE", "THIRDPARTY")
        files = [
            file
            for file in one.files or []
            if file.name.upper().startswith(names)
            and file.suffix.lower() in ("", ".txt", ".md", ".rst", ".apache", ".bsd")
        ]
        stated = one.metadata.get_all("License-Expression") or one.metadata.get_all("License") or []
        texts = [Path(str(file.locate())).read_text(encoding="utf-8", errors="replace") for file in files]
        sections.append(
            "\n\n".join([f"{one.name} {one.version}\n{'=' * 60}", *(line[:200] for line in stated), *texts])
        )
    return "\n\n\n".join(sections)


def _bundle_models(folder: Path) -> None:
    workspace = Workspace(ROOT / "build" / "models")  # Kept, so that the next build need not download them again.
    for name in HUB:
        try:
            if not is_installed(workspace, name):
                fetch_model(workspace, name, no_progress)
            refit_if_outdated(workspace.home, name, no_progress)
            shutil.copytree(workspace.home.folder / "models" / name, folder / name)
            say(f"Including {name}.")
        except AvaError as error:
            say(f"Leaving out {name}: {error}")


def main() -> None:
    parser = argparse.ArgumentParser("installer/run.py build", description=__doc__)
    parser.add_argument("--no-models", action="store_true", help="leave out the pretrained models")
    arguments = parser.parse_args()
    shutil.rmtree(EXTRA, ignore_errors=True)
    (licences := EXTRA / "ava_resources" / "licences").mkdir(parents=True)
    (licences / "third-party.txt").write_text(third_party_notices(), encoding="utf-8")
    icon = EXTRA / {"win32": "ava.ico", "darwin": "ava.icns"}.get(sys.platform, "ava.png")
    if not shield(256).save(str(icon)):
        sys.exit(f"Qt could not write {icon}.")
    if arguments.no_models:
        say("Leaving out the pretrained models.")
    else:
        _bundle_models(EXTRA / "ava_resources" / "pretrained")
    spec = ROOT / "installer" / "frozen" / "ava.spec"
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN", str(spec)], cwd=ROOT, check=True
    )
    make = {"win32": packages.for_windows, "darwin": packages.for_macos}.get(sys.platform, packages.for_linux)
    for package in make(ROOT / "dist", metadata.version("ava"), icon):
        say(f"Made {package}, {package.stat().st_size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
