"""Measures each policy preset with the office referee, whose speakers nothing was tuned on, for Settings to show."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

from ava_engine.policy import PRESETS


def _measure(referee: Path, preset: str) -> dict[str, float]:
    command = [sys.executable, str(referee), "--scenes", "alone", "takeover", f"--score-options=--preset {preset}"]
    command += ["--ava", shlex.join([sys.executable, "-m", "ava_cli"])]
    found = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    alone = found["alone"]
    return {
        "covers_per_hour": round(alone["covers"] / alone["hours"], 1),
        "false_locks_per_hour": round(alone["locks"] / alone["hours"], 1),
        "owner_hours": alone["hours"],
        "median_seconds_to_hide": found["takeover"]["median_seconds_to_hide"],
        "hidden_within_5s": found["takeover"]["hidden_within_5s"],
    }


def build(referee: Path, out: Path) -> None:
    text = json.dumps({preset: _measure(referee, preset) for preset in PRESETS}, indent=1) + "\n"
    (out / "presets.json").write_text(text, encoding="utf-8")
    print(text)
