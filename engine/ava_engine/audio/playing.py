"""Turns a stream's packets into mono blocks as a player would: through joins, changes of rate, gaps and slips."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from ava_engine.audio.framing import is_short_amr_frame, is_short_mp3_frame
from ava_engine.errors import BadInput
from ava_engine.values import AudioBlock, Floats

RATES_HZ = range(8000, 384001)
LONGEST_GAPS_S = 12 * 3600
_BLOCK_S = 10
_JITTER_S = 0.1
"""Timestamps that are off by less than this leave no gap."""
_SLIP_S = 0.5
_SLIP_SHARE = 0.02
"""A file is damaged if more than both of these cannot be decoded."""
_AMR_FRAME_S = 0.02
_OPPOSED = -0.5
"""The correlation below which two channels are taken for one signal and its inverse."""
_FEWEST_TO_COMPARE = 200
_WITHOUT_CLOCK = ("mp3", "aac")
"""Bare frames, one after another. Between two joined files lie tags, which take no time."""
_TAGS = (b"ID3", b"TAG", b"APETAGEX", b"LYRICS", b"\0\0\0\0")


def cut_off(path: Path) -> BadInput:
    return BadInput(f"{path} is cut off: it ends before its audio does.")


def mixed_down(channels: Floats) -> Floats:
    """The mean of [samples, channels], after turning round any channel that would cancel the loudest."""
    count = channels.shape[1]
    signs = np.ones(count)
    if count > 1 and len(channels) >= _FEWEST_TO_COMPARE:
        covariance = np.cov(channels[:: 1 + len(channels) // 50_000], rowvar=False)
        powers = np.diag(covariance)
        loudest = powers.argmax()
        signs[covariance[loudest] < _OPPOSED * np.sqrt(powers * powers[loudest])] = -1
    mixed: Floats = channels @ (signs * signs[0] / count).astype(np.float32)
    return mixed


class Player:
    def __init__(self, path: Path, container: av.container.InputContainer, stream: av.AudioStream) -> None:
        self._path = path
        self._container = container
        self._stream = stream
        self._kind = container.format.name
        self._codec = stream.codec_context.name
        self._converter: av.AudioResampler | None = None
        self._form = (0, "", "")
        self._origin_s = (container.start_time or 0) / av.time_base
        self._gaps_s = 0.0
        self.seconds = 0.0

    def _pause(self) -> av.AudioFrame:
        rate_hz = self._stream.codec_context.sample_rate
        frame = av.AudioFrame.from_ndarray(np.zeros((1, round(_AMR_FRAME_S * rate_hz)), np.float32), "fltp", "mono")
        frame.rate = rate_hz
        return frame

    def _frames(self) -> Iterator[av.AudioFrame]:
        lost_s = 0.0
        last = None
        is_last_whole = True
        for packet in self._container.demux(self._stream):
            is_whole = not packet.is_corrupt
            try:
                yield from self._stream.decode(packet)
            except av.FFmpegError:
                is_whole = bytes(packet).startswith(_TAGS)
                if self._codec.startswith("amr"):  # Some versions of FFmpeg refuse the frames that stand for silence.
                    yield self._pause()
                else:
                    lost_s += float((packet.duration or 0) * (packet.time_base or 0))
            if packet.size:
                last = packet
                is_last_whole = is_whole
        if last is not None and self._is_torn(bytes(last), is_last_whole):
            raise cut_off(self._path)
        if lost_s > max(_SLIP_S, _SLIP_SHARE * self.seconds):
            raise BadInput(f"{self._path} is damaged: {lost_s:.1f} s of it cannot be decoded.")

    def _is_torn(self, last_packet: bytes, is_whole: bool) -> bool:
        """For formats that state no size, the last packet is all that can show a cut."""
        if self._kind == "mp3":
            return is_short_mp3_frame(last_packet, self._form[0] or RATES_HZ[-1])
        if self._kind == "amr":
            return is_short_amr_frame(last_packet, is_wide="wb" in self._codec)
        return self._kind in ("aac", "flac", "mpegts") and not is_whole

    def _converted(self, frame: av.AudioFrame | None) -> Iterator[AudioBlock]:
        """None gives what is still held."""
        for whole in self._converter.resample(frame) if self._converter else []:
            channels = np.asarray(whole.to_ndarray(), np.float32).reshape(whole.samples, -1)
            if not np.isfinite(channels).all():
                raise BadInput(f"{self._path} holds samples that are not numbers (NaN or infinite).")
            yield AudioBlock(mixed_down(channels), whole.rate)
        if frame is None:
            self._converter = None

    def _gap_before(self, frame: av.AudioFrame) -> float:
        if self._kind in _WITHOUT_CLOCK or frame.time is None:
            return 0.0
        gap_s = frame.time - self._origin_s - self.seconds
        if gap_s < -_JITTER_S:  # The clock starts again, as in a chained Ogg file.
            self._origin_s += gap_s
        return gap_s if gap_s > _JITTER_S else 0.0

    def _silence(self, length_s: float, rate_hz: int) -> Iterator[AudioBlock]:
        self._gaps_s += length_s
        if self._gaps_s > LONGEST_GAPS_S:
            raise BadInput(f"{self._path} is damaged: its timestamps skip more than {LONGEST_GAPS_S // 3600} hours.")
        count = round(length_s * rate_hz)
        self.seconds += count / rate_hz
        for start in range(0, count, _BLOCK_S * rate_hz):
            yield AudioBlock(np.zeros(min(_BLOCK_S * rate_hz, count - start), np.float32), rate_hz)

    def blocks(self) -> Iterator[AudioBlock]:
        for frame in self._frames():
            if frame.rate not in RATES_HZ:
                raise BadInput(f"{self._path} is sampled at {frame.rate} Hz, and AVA needs 8 to 384 kHz.")
            form = (frame.rate, frame.layout.name, frame.format.name)
            gap_s = self._gap_before(frame)
            if gap_s or form != self._form:
                yield from self._converted(None)
                yield from self._silence(gap_s, frame.rate)
                self._converter = av.AudioResampler(format="flt", frame_size=_BLOCK_S * frame.rate)
                self._form = form
            self.seconds += frame.samples / frame.rate
            frame.pts = None
            yield from self._converted(frame)
        yield from self._converted(None)
