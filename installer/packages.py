"""Each system's package, from the frozen folder dist/AVA. Signing is used where its credentials are given."""

import os
import platform
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from installer.run import ROOT, debian_packages, say

_HERE = ROOT / "installer"


def _run(*command: object) -> None:
    """A failure does not echo the command, which may hold a password."""
    if status := subprocess.run([str(word) for word in command]).returncode:
        raise SystemExit(f"{command[0]} failed with status {status}.")


def needed_glibc(folder: Path) -> tuple[int, int]:
    """The newest version that any program or library in it asks for. Those from the building system decide it."""
    files = [path for path in folder.rglob("*") if path.is_file() and (".so" in path.name or path.parent == folder)]
    headers = subprocess.run(["objdump", "--private-headers", *files], capture_output=True, text=True).stdout
    return max((int(major), int(minor)) for major, minor in re.findall(r" GLIBC_(\d+)\.(\d+)", headers))


def _deb(dist: Path, version: str, icon: Path) -> Path:
    architecture = subprocess.run(
        ["dpkg", "--print-architecture"], capture_output=True, text=True, check=True
    ).stdout.strip()
    glibc = ".".join(map(str, needed_glibc(dist / "AVA")))
    say(f"The Linux packages need glibc {glibc} or later.")
    control = {
        "Package": "ava-voice",
        "Version": version,
        "Architecture": architecture,
        "Maintainer": "The AVA project",
        "Section": "utils",
        "Priority": "optional",
        "Installed-Size": sum(path.lstat().st_size for path in (dist / "AVA").rglob("*")) // 1024,
        "Depends": ", ".join([f"libc6 (>= {glibc})", "libexpat1", "libstdc++6 (>= 11)", *debian_packages("app")]),
        "Description": "Active Voice Authentication\n Locks the device when someone other than its owner speaks.",
    }
    with tempfile.TemporaryDirectory() as scratch:
        (tree := Path(scratch)).chmod(0o755)
        shutil.copytree(dist / "AVA", tree / "opt/ava", symlinks=True)
        for folder in ("DEBIAN", "usr/bin", "usr/share/applications", "usr/share/icons/hicolor/256x256/apps"):
            (tree / folder).mkdir(parents=True)
        for program in ("ava", "avagui"):
            (tree / "usr/bin" / program).symlink_to(f"/opt/ava/{program}")
        shutil.copy(_HERE / "linux/ava.desktop", tree / "usr/share/applications")
        shutil.copy(icon, tree / "usr/share/icons/hicolor/256x256/apps")
        (tree / "DEBIAN/control").write_text("".join(f"{key}: {value}\n" for key, value in control.items()))
        package = dist / f"ava-voice_{version}_{architecture}.deb"
        _run("dpkg-deb", "--root-owner-group", "-Zxz", "-z1", "--build", tree, package)
    return package


def _owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry


def for_linux(dist: Path, version: str, icon: Path) -> list[Path]:
    # Only these carry debugging symbols. Stripping everything is known to break numpy's OpenBLAS.
    inner = dist / "AVA/_internal"
    _run(
        "strip", "--strip-debug", *inner.glob("libpython*"), *inner.glob("python3*/**/*.so"), *inner.glob("av/**/*.so")
    )
    archive = dist / f"AVA-{version}-linux-{platform.machine()}.tar.xz"
    with tarfile.open(archive, "w:xz", preset=1) as tar:
        for path, name in (
            (dist / "AVA", "AVA"),
            (icon, "AVA/ava.png"),
            (_HERE / "linux/ava.desktop", "AVA/ava.desktop"),
        ):
            tar.add(path, name, filter=_owned_by_root)
    if not shutil.which("dpkg-deb"):
        say("There is no dpkg-deb here, so no .deb is made.")
        return [archive]
    return [archive, _deb(dist, version, icon)]


def _sign_for_windows(*files: Path) -> None:
    if certificate := os.environ.get("AVA_SIGN_CERTIFICATE"):
        stamp = ["/tr", server, "/td", "SHA256"] if (server := os.environ.get("AVA_SIGN_TIMESTAMP_URL")) else []
        _run(
            "signtool",
            "sign",
            "/fd",
            "SHA256",
            "/f",
            certificate,
            "/p",
            os.environ.get("AVA_SIGN_PASSWORD", ""),
            *stamp,
            *files,
        )


def for_windows(dist: Path, version: str, icon: Path) -> list[Path]:
    if not (
        nsis := shutil.which("makensis")
        or shutil.which("makensis", path=rf"{os.environ.get('PROGRAMFILES(X86)')}\NSIS")
    ):
        raise SystemExit("The app is in dist\\AVA. Its installer needs NSIS: winget install NSIS.NSIS")
    _sign_for_windows(*(dist / "AVA").glob("*.exe"))
    values = {
        "VERSION": version,
        "FOLDER": dist / "AVA",
        "ICON": icon,
        "OUTPUT": (setup := dist / f"AVA-{version}-setup.exe"),
    }
    _run(nsis, "-V2", *(f"-D{name}={value}" for name, value in values.items()), _HERE / "windows/ava.nsi")
    _sign_for_windows(setup)
    return [setup]


def for_macos(dist: Path, version: str, icon: Path) -> list[Path]:
    """PyInstaller has already signed the app, with AVA_SIGN_IDENTITY or else ad hoc."""
    image = dist / f"AVA-{version}-macos-{platform.machine()}.dmg"
    with tempfile.TemporaryDirectory() as scratch:
        _run("ditto", dist / "AVA.app", Path(scratch, "AVA.app"))
        Path(scratch, "Applications").symlink_to("/Applications")
        _run("hdiutil", "create", "-volname", "AVA", "-srcfolder", scratch, "-format", "UDZO", "-ov", image)
    if identity := os.environ.get("AVA_SIGN_IDENTITY"):
        _run("codesign", "--sign", identity, "--timestamp", image)
    if profile := os.environ.get("AVA_NOTARY_PROFILE"):
        _run("xcrun", "notarytool", "submit", image, "--keychain-profile", profile, "--wait")
        _run("xcrun", "stapler", "staple", image)
    return [image]
