"""The packages have a decoder of their own, which must read what the usual one reads."""

import av
import numpy as np
import pytest
import soundfile
import soxr

from ava_engine.values import RATE_HZ
from frozen_app import frozen, needs_frozen_app
from samples import clip, rows

pytestmark = needs_frozen_app

ENCODED = {
    "a.mp3": "libmp3lame",
    "a.opus": "libopus",
    "a.webm": "libopus",
    "a.m4a": "aac",
    "a.aac": "aac",
    "a.3gp": "aac",
    "lossless.m4a": "alac",
    "a.wma": "wmav2",
}
WRITTEN = {
    "a.flac": "PCM_24",
    "a.ogg": "VORBIS",
    "a.aiff": "PCM_16",
    "a.caf": "FLOAT",
    "a.au": "ULAW",
    "a.w64": "DOUBLE",
    "a.nist": "PCM_16",
    "adpcm.wav": "IMA_ADPCM",
}


def encode(path, samples, codec):
    frame = av.AudioFrame.from_ndarray(soxr.resample(samples, RATE_HZ, 48000)[None], "flt", "mono")
    frame.rate = 48000
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, frame.rate, layout="mono", bit_rate=96000)
        container.mux([*stream.encode(frame), *stream.encode(None)])


def in_every_format(folder, samples):
    for name, codec in ENCODED.items():
        encode(folder / name, samples, codec)
    for name, subtype in WRITTEN.items():
        soundfile.write(folder / name, samples, RATE_HZ, subtype)
    return [folder / name for name in ENCODED | WRITTEN]


def test_every_format_scores_as_in_the_source_tree(workspace, ava, tmp_path):
    files = in_every_format(tmp_path, clip("ljspeech", "other-phrase"))
    expected = rows(ava("score", *files, "--profile", "Owner")[1])
    result = frozen("score", *files, "--profile", "Owner")
    assert result.returncode == 0, result.stderr
    found = rows(result.stdout)
    assert {row["file"] for row in found} == set(map(str, files))
    llrs = [np.array([row["llr"] or "nan" for row in table], float) for table in (found, expected)]
    assert llrs[0] == pytest.approx(llrs[1], abs=0.2, nan_ok=True)
