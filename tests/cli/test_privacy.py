"""AVA leaves nothing outside its own folder, and no library reports on its user."""

import os
import subprocess
import sys

import pytest

KEPT = ("PATH", "PYTHON", "SYSTEMROOT", "OPENBLAS_", "DBUS_", "PULSE_")


def as_a_new_user(home, *words):
    """With none of this run's variables: onnxruntime also keeps quiet where it sees CI's, and would hide a fault."""
    kept = {name: value for name, value in os.environ.items() if name.startswith(KEPT)}
    folders = dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP"), str(home))
    return subprocess.run([sys.executable, *words], env=kept | folders, cwd=home, capture_output=True, text=True)


def test_the_demo_leaves_nothing_in_an_empty_home_but_avas_own_folder(tmp_path):
    result = as_a_new_user(tmp_path, "-m", "ava_cli", "demo")
    assert result.returncode == 0, result.stderr
    left = [path.relative_to(tmp_path) for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in left if "AVA" not in path.parts] == []


@pytest.mark.parametrize("package", ["ava_engine", "ava_training"])
def test_telemetry_is_off_before_any_module_of_a_package_can_load_onnxruntime(tmp_path, package):
    """The app and the command reach onnxruntime only through the engine."""
    probe = f"import os, sys, {package}; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    assert as_a_new_user(tmp_path, "-c", probe).stdout.split() == ["1", "False"]
