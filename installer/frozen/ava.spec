# PyInstaller's recipe. installer/build.py runs it, after filling build/extra with the icon, notices and models.
import os
import re
import sys
from importlib import metadata
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, copy_metadata

root = Path(SPECPATH).parent.parent
extra = root / "build" / "extra"
UNUSED_MODULES = """ava_training hmmlearn librosa llvmlite matplotlib numba OpenGL pandas PIL pytest setuptools
scipy sklearn soundfile sympy tkinter torch yaml PySide6.QtQml PySide6.QtQuick""".split()
# Qt's parts that a widgets app never loads, and ALSA's library, which must be the system's to find its plug-ins.
UNUSED_FILES = re.compile(
    r"Qt6?(Qml|Quick|Pdf|VirtualKeyboard|EglFS|EglFs)|[/\\]translations[/\\]|opengl32sw|libqgtk3|libqeglfs|libqvnc"
    r"|egldeviceintegrations|^libasound\.so|^lib(gtk|gdk|pango|cairo|atk|atspi|epoxy|harfbuzz|pixman)"
)

analysis = Analysis(
    [str(root / "installer" / "frozen" / "entry.py")],
    pathex=[str(root), str(root / "engine"), str(root / "resources")],
    datas=[
        (str(root / "resources" / "ava_resources"), "ava_resources"),
        (str(extra / "ava_resources"), "ava_resources"),
        *(entry for package in ("ava", "numpy", "onnxruntime") for entry in copy_metadata(package)),
    ],
    hiddenimports=["ava_resources", *collect_submodules("ava_cli"), *collect_submodules("av")],
    excludes=UNUSED_MODULES,
)
binaries, datas = (
    [entry for entry in entries if not UNUSED_FILES.search(entry[0]) and not entry[0].endswith("direct_url.json")]
    for entries in (analysis.binaries, analysis.datas)
)
archive = PYZ(analysis.pure)
programs = [
    EXE(
        archive,
        analysis.scripts,
        exclude_binaries=True,
        name=name,
        console=name == "ava",
        icon=str(extra / "ava.ico") if sys.platform == "win32" else None,
        codesign_identity=os.environ.get("AVA_SIGN_IDENTITY") or None,
        entitlements_file=str(root / "installer" / "macos" / "entitlements.plist"),
    )
    for name in ("avagui", "ava")
]
folder = COLLECT(*programs, binaries, datas, name="AVA")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="AVA.app",
        icon=str(extra / "ava.icns"),
        bundle_identifier="ava.avagui",
        version=metadata.version("ava"),
        info_plist={
            "CFBundleExecutable": "avagui",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "NSMicrophoneUsageDescription": "AVA listens to tell your voice from others. No sound leaves this Mac.",
        },
    )
