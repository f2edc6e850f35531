"""Freezes the app into dist/AVA, and makes this system's package from it."""

import argparse
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from ava_engine.errors import AvaError
from ava_engine.runtime.models.catalog import HUB, is_installed
from ava_engine.runtime.models.fetching import fetch_model
from ava_engine.runtime.models.networks import refit_if_outdated
from ava_engine.runtime.workspace import Workspace
from ava_engine.values import no_progress
from avagui.icon import shield
from installer import decoder, packages
from installer.run import ROOT, say

EXTRA = ROOT / "build" / "extra"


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


def freeze() -> None:
    decoder.build()
    spec = ROOT / "installer" / "frozen" / "ava.spec"
    command = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN", str(spec)]
    if subprocess.run(command, cwd=ROOT, env=decoder.environment()).returncode:
        sys.exit("The app could not be frozen; the reason is above.")


def main() -> None:
    parser = argparse.ArgumentParser("installer/run.py build", description=__doc__)
    parser.add_argument("--no-models", action="store_true", help="leave out the pretrained models")
    arguments = parser.parse_args()
    shutil.rmtree(EXTRA, ignore_errors=True)
    (EXTRA / "ava_resources").mkdir(parents=True)
    icon = EXTRA / {"win32": "ava.ico", "darwin": "ava.icns"}.get(sys.platform, "ava.png")
    if not shield(256).save(str(icon)):
        sys.exit(f"Qt could not write {icon}.")
    if arguments.no_models:
        say("Leaving out the pretrained models.")
    else:
        _bundle_models(EXTRA / "ava_resources" / "pretrained")
    freeze()
    make = {"win32": packages.for_windows, "darwin": packages.for_macos}.get(sys.platform, packages.for_linux)
    for package in make(ROOT / "dist", metadata.version("ava"), icon):
        say(f"Made {package}, {package.stat().st_size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
