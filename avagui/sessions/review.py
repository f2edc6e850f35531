"""Reviews a session: listen, fix its labels, find the worst errors, and rescore it."""

import threading
import time
from dataclasses import replace

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QShortcut
from PySide6.QtWidgets import QWidget

from ava_engine.evaluation.labels import Label
from ava_engine.runtime.records import Profile, Session, Tape, Track
from ava_engine.runtime.sessions import changes
from ava_engine.runtime.sessions.review import onsets, rescore, session_pipeline, worst_errors
from ava_engine.runtime.workspace import Access
from ava_engine.values import RATE_HZ, Progress, State
from avagui.sessions.tracks import Tracks
from avagui.shell import Shell
from avagui.widgets.audio_input import Player
from avagui.widgets.dialogs import Busy
from avagui.widgets.kit import button, choice, label, offer
from avagui.widgets.layout import card, column, row
from avagui.words import preset_names, tr

_PLAYED_S = 120
_NEW_LABEL_S = 3
_SOUND_STARTS_S = 0.25


class Review(QWidget):
    finished = Signal()

    def __init__(self, shell: Shell, access: Access, session: Session, tape: Tape, track: Track) -> None:
        super().__init__()
        self._shell = shell
        self._access = access
        self._tape = tape
        self.session = session
        self._storing = threading.Lock()
        self.chosen: Label | None = None
        self.cursor_s = 0.0
        self._playing_since = 0.0
        self.tracks = Tracks(tape)
        self.summary = label(role="muted")
        self._player = Player(self, shell.fail)
        self.tracks.clicked.connect(self.go_to)
        self.tracks.dragged.connect(self._move_chosen)
        self._play = button(tr("Play"), self._toggle_play, "primary")
        self.speaker = choice(
            tr("Who speaks here"), {"": tr("Nobody"), **{name: name for name in session.participants}}, self.relabel
        )
        self._profile = choice(tr("Profile"), {})
        offer(self._profile, {one.id: one.name for one in shell.profiles}, session.profile)
        self._scorer = choice(tr("Scorer"), {"fused": tr("Fused"), "neural": tr("Network"), "hmm": tr("HMM")})
        self._preset = choice(tr("Preset"), {})
        offer(self._preset, preset_names(), session.preset)
        zoom_out, zoom_in = button("−", lambda: self._zoom(2.5)), button("+", lambda: self._zoom(0.4))
        zoom_out.setAccessibleName(tr("Zoom out"))
        zoom_in.setAccessibleName(tr("Zoom in"))
        for key, action in {
            "Left": lambda: self._step(-1),
            "Right": lambda: self._step(1),
            "P": self._toggle_play,
            "[": lambda: self._trim(0),
            "]": lambda: self._trim(1),
        }.items():
            QShortcut(key, self, action)
        title, charts = label(session.title, "heading"), card(self.tracks)
        editing = row(
            self._play,
            zoom_out,
            zoom_in,
            button(tr("Next error"), self._next_error),
            None,
            label(tr("Speaker"), wraps=False),
            self.speaker,
            spacing=6,
        )
        scoring = row(self._profile, self._scorer, self._preset, button(tr("Rescore"), self.rescore), spacing=6)
        top = row(button(tr("Back"), self.finished.emit), column(title, self.summary, spacing=0), spacing=12)
        top.setStretch(1, 1)
        self.setLayout(column(top, charts, editing, scoring, grow=charts, spacing=8))
        self._timer = QTimer(self, interval=50)
        self._timer.timeout.connect(self._follow_playback)
        self._show_track(track, tr("As decided live") if len(track) else tr("Not scored yet"))
        self.go_to(0)

    def _owner(self) -> Profile | None:
        return next((one for one in self._shell.profiles if one.id == self._profile.currentData()), None)

    def _show_track(self, track: Track, origin: str) -> None:
        self.track = track
        self._scored_name = self._profile.currentText()
        self._errors_seen = 0
        self.tracks.show_track(track)
        counts = tr("would-be covers: {covers} · locks: {locks} · dropouts: {lost:.1f} s").format(
            covers=len(onsets(track, State.COVERED)),
            locks=len(onsets(track, State.LOCKED)),
            lost=track["gap"].sum() / RATE_HZ,
        )
        self.summary.setText(f"{origin} · {counts}")

    def go_to(self, at_s: float) -> None:
        self._stop()
        self.cursor_s = min(max(at_s, 0), self.tracks.length_s)
        self.chosen = next((one for one in self.session.labels if one.start_s <= self.cursor_s < one.end_s), None)
        self.tracks.show_cursor(self.cursor_s)
        self.tracks.show_labels(self.session.labels, self.session.participants, self.chosen)
        self.speaker.setCurrentIndex(max(0, self.speaker.findData(self.chosen.speaker if self.chosen else "")))

    def _width_s(self) -> float:
        return self.tracks.span[1] - self.tracks.span[0]

    def _zoom(self, factor: float) -> None:
        self.tracks.look_at(self.cursor_s, factor * self._width_s())

    def _step(self, direction: int) -> None:
        self.go_to(self.cursor_s + direction * self._width_s() / 40)
        self._zoom(1)

    def _next_error(self) -> None:
        if errors := worst_errors(self.session, self.track, self._scored_name):
            self.go_to(errors[self._errors_seen % len(errors)] / RATE_HZ)
            self.tracks.look_at(self.cursor_s, 12)
            self._errors_seen += 1
        else:
            self._shell.notice.emit(tr("No labelled window is on the wrong side of the threshold."))

    def _store_labels(self) -> None:
        """The labels are read when the write happens, so that two quick edits cannot land in the wrong order."""
        with self._storing:
            changes.relabel(self._access, self.session.id, self.session.labels)

    def _save(self, labels: list[Label], look_at_s: float) -> None:
        self.session = replace(
            self.session, labels=tuple(sorted(one for one in labels if one.end_sample > one.start_sample))
        )
        self._shell.run(self._store_labels)
        self.go_to(look_at_s)

    def _move_chosen(self, start_s: float, end_s: float) -> None:
        """A boundary that two labels share moves for both."""
        if not (old := self.chosen):
            return
        start, end = round(start_s * RATE_HZ), round(end_s * RATE_HZ)

        def moved(one: Label) -> Label:
            if one == old:
                return Label(start, end, one.speaker)
            one = replace(one, end_sample=start) if one.end_sample == old.start_sample else one
            return replace(one, start_sample=end) if one.start_sample == old.end_sample else one

        self._save([moved(one) for one in self.session.labels], (start_s + end_s) / 2)

    def _trim(self, side: int) -> None:
        if self.chosen:
            self._move_chosen(*((self.chosen.start_s, self.cursor_s) if side else (self.cursor_s, self.chosen.end_s)))

    def relabel(self, speaker: str) -> None:
        """Where there is no label yet, this makes one."""
        others, start = [one for one in self.session.labels if one != self.chosen], int(self.cursor_s * RATE_HZ)
        limits = [
            start + _NEW_LABEL_S * RATE_HZ,
            self._tape.length_samples,
            *(one.start_sample for one in others if one.start_sample > start),
        ]
        changed = replace(self.chosen or Label(start, min(limits), ""), speaker=speaker)
        self._save(others + [changed] * bool(speaker), self.cursor_s)

    def rescore(self) -> None:
        if not (owner := self._owner()):
            self._shell.notice.emit(tr("Enroll a voice first"))
            return
        workspace, preset, scorer = self._shell.workspace, self._preset.currentData(), self._scorer.currentData()

        def work(progress: Progress) -> Track:
            return rescore(self._tape, session_pipeline(workspace, owner, preset, scorer), progress)

        Busy(self, tr("Rescore"), work, lambda track: self._show_track(track, tr("Rescored")))

    def _toggle_play(self) -> None:
        if self._timer.isActive():
            self.go_to(self._played_to_s())
            return
        start = int(self.cursor_s * RATE_HZ)
        self._playing_since = time.monotonic()
        self._player.play(
            lambda: self._tape.read(start, start + _PLAYED_S * RATE_HZ), lambda: self.go_to(self._played_to_s())
        )
        self._play.setText(tr("Stop"))
        self._timer.start()

    def _played_to_s(self) -> float:
        return self.cursor_s + max(0, time.monotonic() - self._playing_since - _SOUND_STARTS_S)

    def _follow_playback(self) -> None:
        self.tracks.show_cursor(at_s := self._played_to_s())
        if at_s > self.tracks.span[1]:
            self.tracks.look_at(at_s + self._width_s() / 2, self._width_s())

    def _stop(self) -> None:
        self._player.stop()
        self._timer.stop()
        self._play.setText(tr("Play"))

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()
