"""Encodes audio as phones, browsers and players do."""

import av
import numpy as np
import soxr

from ava_engine.values import RATE_HZ


def encode(path, codec, rate_hz, *tracks, default=0, pause=None, container=None, options=None, bit_rate=None):
    """Each track is mono at 16 kHz. `pause` is (from, length) in seconds: a gap in the timestamps."""
    with av.open(str(path), "w", container, options=options) as file:
        streams = [file.add_stream(codec, rate_hz, layout="mono") for _ in tracks]
        for place, stream in enumerate(streams):
            stream.disposition = av.stream.Disposition.default.value if place == default else 0
            if bit_rate:
                stream.codec_context.bit_rate = bit_rate
        packets = []
        for stream, samples in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(soxr.resample(samples, RATE_HZ, rate_hz)[None], "flt", "mono")
            frame.rate = rate_hz
            frame.pts = 0
            packets += [*stream.encode(frame), *stream.encode(None)]
        for packet in sorted(packets, key=lambda packet: packet.pts * packet.time_base):
            if pause and packet.pts * packet.time_base >= pause[0]:
                packet.pts = packet.dts = packet.pts + int(pause[1] / packet.time_base)
            file.mux(packet)
    return path


def amr(path, frames=100):
    """No encoder is at hand, so its speech frames hold noise. Every fifth frame is one of the two kinds of silence."""
    generator = np.random.default_rng(0)
    kinds = [(0x3C, 31)] * 8 + [(0x44, 5), (0x7C, 0)]
    chosen = (kinds[(place + 5) % len(kinds)] for place in range(frames))
    path.write_bytes(b"#!AMR\n" + b"".join(bytes([header]) + generator.bytes(size) for header, size in chosen))
    return path
