"""Times every path through the engine, the command line and the app, beside the peers in the same run."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
sys.path.insert(0, str(Path(__file__).parent.parent))

import commands
import program
import scorers

from samples import PASSWORD

parser = argparse.ArgumentParser("installer/run.py bench", description=__doc__)
parser.add_argument("parts", nargs="*", help="any of: scorers, commands, cores, long, window, endurance; default: all")
parser.add_argument("--campplus", type=Path, help="CAM++ as an ONNX file, for the rows that compare with it")
parser.add_argument("--hours", type=float, default=10, help="of the long file")
parser.add_argument("--minutes", type=float, default=30, help="of the live window, in endurance")
arguments = parser.parse_args()
parts = arguments.parts or ["scorers", "commands", "cores", "long", "window", "endurance"]
print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}", flush=True)
with tempfile.TemporaryDirectory() as scratch:
    os.environ |= {"AVA_HOME": f"{scratch}/home", "AVA_PASSWORD": PASSWORD}
    commands.enroll(Path(scratch))
    if "scorers" in parts:
        scorers.run(arguments.campplus)
    if "long" in parts:
        commands.long_files(Path(scratch), arguments.hours)
    if "commands" in parts:
        commands.run(Path(scratch))
    if "cores" in parts:
        commands.two_cores(Path(scratch))
    if "window" in parts and "DESK_DIR" in os.environ:
        shutil.copytree(f"{scratch}/home", f"{scratch}/program")
        program.run(Path(scratch, "program"))
    for part in (one for one in ("window", "endurance") if one in parts and "DESK_DIR" in os.environ):
        shutil.copytree(f"{scratch}/home", home := f"{scratch}/{part}")
        command = [sys.executable, Path(__file__).with_name("at_desk.py"), part, str(arguments.minutes)]
        subprocess.run(command, check=True, env=os.environ | {"AVA_HOME": home})
