"""Audio reads as a player plays it, and a cut shows in every container."""

import numpy as np
import pytest
import soundfile

from audio_files import amr, encode
from ava_engine.audio.decode import audio_files, read_audio
from ava_engine.errors import BadInput
from ava_engine.values import RATE_HZ
from samples import clip, hiss, seconds, wav


def speech():
    return seconds(clip("ljspeech", "talk"), 0, 4)


def read(path):
    return read_audio(path, longest_s=60)


def start_s(part, whole):
    """Where `whole` holds `part`, which it must."""
    size = 2 * len(whole)
    match = np.fft.irfft(np.fft.rfft(whole, size) * np.fft.rfft(part, size).conj(), size)
    assert match.max() > 0.8 * part @ part
    return match.argmax() / RATE_HZ


@pytest.mark.parametrize("second_rate_hz", [44100, 48000, 22050])
@pytest.mark.parametrize("options", [{}, {"write_xing": "0", "id3v2_version": "0"}, {"write_id3v1": "1"}], ids=str)
def test_joined_mp3s_are_read_whole(tmp_path, second_rate_hz, options):
    other = seconds(clip("john", "talk"), 0, 3)
    first = encode(tmp_path / "1.mp3", "libmp3lame", 44100, speech(), options=options)
    second = encode(tmp_path / "2.mp3", "libmp3lame", second_rate_hz, other, options=options)
    first.write_bytes(first.read_bytes() + second.read_bytes())
    found = read(first)
    assert start_s(other, found) == pytest.approx(4.07, abs=0.08) and len(found) / RATE_HZ == pytest.approx(
        7.1, abs=0.1
    )


def test_chained_ogg_files_are_read_whole(tmp_path):
    first, second = (encode(tmp_path / f"{name}.opus", "libopus", 48000, speech()) for name in "12")
    first.write_bytes(first.read_bytes() + second.read_bytes())
    assert len(read(first)) / RATE_HZ == pytest.approx(8, abs=0.05)


def test_amr_is_read_with_its_silent_frames(tmp_path):
    assert len(read(amr(tmp_path / "a.amr"))) == 2 * RATE_HZ


@pytest.mark.parametrize(("name", "codec"), [("a.webm", "libopus"), ("a.m4a", "aac")])
def test_a_gap_in_the_timestamps_is_silence(tmp_path, name, codec):
    found = read(encode(tmp_path / name, codec, 48000, speech(), pause=(2, 5)))
    assert start_s(seconds(speech(), 2.5, 4), found) == pytest.approx(7.5, abs=0.03)
    assert not seconds(found, 2.2, 6.8).any()


def test_the_default_track_is_read(tmp_path):
    found = read(encode(tmp_path / "a.mkv", "libopus", 48000, hiss(4), speech(), default=1))
    assert start_s(speech(), found) < 0.01


@pytest.mark.parametrize(("gains", "level"), [((1, -1), 1), ((1, -0.8), 0.9), ((1, 1), 1), ((1, -1, 1, -1), 1)])
def test_channels_do_not_cancel(tmp_path, gains, level):
    found = read(wav(tmp_path / "a.wav", np.outer(speech(), gains), subtype="FLOAT"))
    np.testing.assert_allclose(found, level * speech(), atol=1e-6)


def by_libsndfile(kind, subtype="PCM_16"):
    def write(path):
        soundfile.write(path, speech(), RATE_HZ, subtype, format=kind)
        return path

    return write


def by_ffmpeg(container, codec, **options):
    return lambda path: encode(path, codec, 48000, speech(), container=container, options=options, bit_rate=64000)


CONTAINERS = {
    **{kind: by_libsndfile(kind) for kind in ("WAV", "RF64", "W64", "AIFF", "AU", "CAF", "NIST", "FLAC")},
    "WebM": by_ffmpeg("webm", "libopus"),
    "WebM from a browser": by_ffmpeg("webm", "libopus", live="1"),
    "Matroska": by_ffmpeg("matroska", "flac"),
    "MP4 for streaming": by_ffmpeg("mp4", "aac", movflags="faststart"),
    "MP4 in fragments": by_ffmpeg("mp4", "aac", movflags="empty_moov", frag_duration="1000000"),
    "QuickTime": by_ffmpeg("mov", "pcm_s16le"),
    "MP3": by_ffmpeg("mp3", "libmp3lame"),
    "MP3 without a header": by_ffmpeg("mp3", "libmp3lame", write_xing="0"),
    "AAC": by_ffmpeg("adts", "aac"),
    "Ogg": by_ffmpeg("ogg", "libopus"),
    "WMA": by_ffmpeg("asf", "wmav2"),
    "AVI": by_ffmpeg("avi", "libmp3lame"),
    "MPEG-TS": by_ffmpeg("mpegts", "aac"),
    "AMR": lambda path: amr(path, frames=200),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_is_read_whatever_its_name_and_shows_a_cut(tmp_path, container):
    path = CONTAINERS[container](tmp_path / "recording.bin")
    (tmp_path / "notes.txt").write_text("0\t1\tAnn\n" * 500)
    assert audio_files(tmp_path) == [path]
    assert len(read(path)) / RATE_HZ == pytest.approx(4, abs=0.1)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 7])
    with pytest.raises(BadInput, match="cut off"):
        read(path)
