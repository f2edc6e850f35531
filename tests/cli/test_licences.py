"""The check that keeps GPL code out of the packages, and licence texts in."""

from pathlib import Path

import av
import pytest
import soxr

from installer import licences


def test_a_library_brings_its_name_and_its_text_and_avas_own_files_bring_nothing():
    text = licences.notices([Path(soxr.__file__), Path(licences.__file__)])
    assert text.startswith(f"soxr {soxr.__version__}\n")
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in text


def test_pyavs_own_wheel_is_refused():
    site = Path(av.__file__).parent.parent
    libraries = [path for path in site.glob("av*/**/*") if "x26" in path.name or "avcodec" in path.name]
    with pytest.raises(SystemExit, match=r"(?s)avcodec\S* is under the GPL.*x264\S* is under the GPL"):
        licences.notices(libraries)


def test_a_library_of_unknown_origin_is_refused(tmp_path):
    (tmp_path / "libmystery.so.1").touch()
    with pytest.raises(SystemExit, match=r"No licence text was found for .*libmystery"):
        licences.notices([tmp_path / "libmystery.so.1"])


@pytest.mark.parametrize(
    ("terms", "is_refused"),
    [
        ("GPL-3.0-or-later", True),
        ("MIT AND GPL-2.0-only", True),
        ("License :: OSI Approved :: GNU Affero General Public License v3 (AGPLv3)", True),
        ("LGPL-3.0-only OR GPL-2.0-only", False),
        ("GPL-3.0-or-later WITH GCC-exception-3.1", False),
        ("", False),
    ],
)
def test_only_the_gpl_without_a_choice_is_refused(terms, is_refused):
    assert licences._is_gpl_only(terms) == is_refused


def test_portaudio_with_asio_is_refused(tmp_path):
    (tmp_path / "libportaudio64bit-asio.dll").touch()
    with pytest.raises(SystemExit, match=r"asio\.dll is under the GPL"):
        licences.notices([tmp_path / "libportaudio64bit-asio.dll"])
