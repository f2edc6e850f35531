"""Finds and runs the frozen programs."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

DIST = Path(__file__).resolve().parents[1] / "dist"
FOLDER = DIST / "AVA.app/Contents/MacOS" if sys.platform == "darwin" else DIST / "AVA"
needs_frozen_app = pytest.mark.skipif(
    not FOLDER.is_dir(), reason="needs the frozen app: python3 installer/run.py build"
)


def frozen(*words):
    environment = os.environ | {"PATH": os.environ.get("SYSTEMROOT", "/nonexistent")}
    return subprocess.run([FOLDER / "ava", *words], capture_output=True, encoding="utf-8", env=environment)
