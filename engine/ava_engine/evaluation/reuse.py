"""Finds enrollment audio inside a test recording, even if it was cut, rescaled, filtered or encoded again."""

import numpy as np

from ava_engine.frontend.logmel import CENTRES_HZ, EMPHASIS
from ava_engine.values import FRAMES_PER_S, Floats

_PROBE_FRAMES = 3 * FRAMES_PER_S
_PROBE_EVERY_FRAMES = 4 * FRAMES_PER_S
_SAME = 0.94
_ALIKE = 0.85
"""Correlations. Two readings of one sentence by one person reach about this, but do not keep time with each other."""
_SLACK_FRAMES = 2
_TELEPHONE_BAND = (((CENTRES_HZ > 300) & (CENTRES_HZ < 3000)) / EMPHASIS).astype(np.float32)
"""What even the narrowest copy keeps."""
_SMOOTHING = np.array([0.25, 0.5, 0.25], np.float32)
"""A copy's frames may fall halfway between the original's."""
_LAG_FRAMES = 4
_LARGEST_CHANGE = 2
"""So that one step out of digital silence does not outweigh all the speech."""
_LIVELY = 0.6
_CHUNK_FRAMES = 4096


def envelope(frames: Floats) -> Floats:
    """Each log-mel frame's log power in the telephone band."""
    return np.log(np.exp(frames) @ _TELEPHONE_BAND)


def _changes(level: Floats) -> Floats:
    if len(level) < _PROBE_FRAMES:
        return level[:0]
    smooth = np.log(np.convolve(np.exp(level), _SMOOTHING, "same"))
    changes: Floats = smooth[_LAG_FRAMES:] - smooth[:-_LAG_FRAMES]
    return changes.clip(-_LARGEST_CHANGE, _LARGEST_CHANGE)


def probes(envelopes: list[Floats]) -> Floats:
    """[probes, frames] of unit length; zero for the stretches that lack speech's ups and downs."""
    stretches = (
        changes[start : start + _PROBE_FRAMES]
        for changes in map(_changes, envelopes)
        for start in range(0, len(changes) - _PROBE_FRAMES, _PROBE_EVERY_FRAMES)
    )
    scaled = [stretch / np.linalg.norm(stretch) if stretch.std() > _LIVELY else 0 * stretch for stretch in stretches]
    return np.array(scaled, np.float32).reshape(-1, _PROBE_FRAMES)


def _keep_time(first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Whether two (probe, frame) matches lie as far apart as their probes were cut."""
    probes_apart = second[0] - first[0]
    frames_apart = second[1] - first[1]
    return probes_apart > 0 and abs(frames_apart - probes_apart * _PROBE_EVERY_FRAMES) <= _SLACK_FRAMES


def reused_at_s(enrolled: Floats, test_envelope: Floats) -> float | None:
    changes = _changes(test_envelope)
    if not len(enrolled) or len(changes) < _PROBE_FRAMES:
        return None
    every_stretch = np.lib.stride_tricks.sliding_window_view(changes, _PROBE_FRAMES)
    matches: list[tuple[int, int]] = []
    for start in range(0, len(every_stretch), _CHUNK_FRAMES):
        stretches = every_stretch[start : start + _CHUNK_FRAMES].copy()
        likeness = stretches @ enrolled.T / np.maximum(np.linalg.norm(stretches, axis=1, keepdims=True), 1e-6)
        for probe in np.flatnonzero(likeness.max(axis=0) > _ALIKE).tolist():
            best = int(likeness[:, probe].argmax())
            match = (probe, start + best)
            if likeness[best, probe] > _SAME or any(_keep_time(earlier, match) for earlier in matches):
                return (start + best) / FRAMES_PER_S
            matches.append(match)
    return None
