"""The live view: the meter, the strip of the day, and the protection controls."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from ava_engine.audio.decode import read_blocks
from ava_engine.devices.sources import Playback
from ava_engine.runtime import demo
from ava_engine.runtime.people import roles
from ava_engine.runtime.protection.status import PauseKind, ProtectionState
from avagui.guard import Guard
from avagui.live.day import DayCard
from avagui.live.meter import LiveMeter
from avagui.shell import Shell
from avagui.widgets.dialogs import audio_filter, choose_path
from avagui.widgets.kit import button, choice, label, offer
from avagui.widgets.layout import column, holding, row
from avagui.widgets.sheet import Sheet
from avagui.words import tr

_HEIGHT_FOR_DAY = 600
_PORTRAIT_HEIGHT_FOR_DAY = 900


class LivePage(QWidget):
    def __init__(self, shell: Shell, guard: Guard, stage: Callable[[], object], *, is_demo: bool) -> None:
        super().__init__()
        self._shell = shell
        self._guard = guard
        self._is_demo = is_demo
        self._last_state = ProtectionState.OFF
        self.meter = LiveMeter()
        self.timeline = self.meter.timeline
        self._day = DayCard(shell)
        self._who = choice(tr("Whose voice to protect"), {}, self._change_owner)
        self._start = button(tr("Start protecting"), self._ask_to_start, "primary")
        self._resume = button(tr("Resume"), guard.resume, "primary")
        self._again = button(tr("Play the demo again"), lambda: guard.play(demo.handover()), "primary")
        self._check_in = button(tr("Check in"), guard.check_in)
        self._pause = button(tr("Pause"), self._ask_how_long)
        self._stop = button(tr("Stop"), self._stop_pressed)
        self._file = button(tr("Play a file"), self._choose_file)
        self._call_note = label(role="muted")
        self._call = holding(
            row(self._call_note, button(tr("I am on a call"), guard.pause_for_call), grow=self._call_note)
        )
        controls = self._start, self._resume, self._again, self._check_in, self._pause, self._stop, self._file
        footer = holding(row(*controls, None, self._who, button(tr("Present"), stage), spacing=8))
        self.setLayout(column(self.meter, self._day, self._call, footer, grow=self.meter))
        guard.changed.connect(self._refresh)
        guard.listened.connect(self.meter.follow)
        shell.changed.connect(self._list_profiles)
        self._list_profiles()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a small window the charts need the room more than the day does."""
        window = self.window()
        needed = _PORTRAIT_HEIGHT_FOR_DAY if window.height() > window.width() else _HEIGHT_FOR_DAY
        self._day.setHidden(self._is_demo or window.height() < needed)

    def _ask_to_start(self) -> None:
        self._shell.with_access(tr("Start protecting"), self._guard.start, always_ask=True)

    def _choose_file(self) -> None:
        choose_path(self, tr("Play a file"), self.play_file, kinds=audio_filter())

    def play_file(self, path: Path) -> None:
        self._guard.play(Playback(path.name, partial(read_blocks, path)))

    def _stop_pressed(self) -> None:
        if self._guard.is_on:
            self._guard.stop(self._shell.controller.access_of_unlock())
        else:
            self._guard.stop_playing()

    def _ask_how_long(self) -> None:
        sheet = Sheet(self, tr("Pause protection"))

        def chosen(minutes: int) -> None:
            sheet.accept()
            self._guard.pause(minutes)

        lengths = {15: tr("15 minutes"), 60: tr("1 hour"), 180: tr("3 hours")}
        buttons = [button(text, partial(chosen, minutes)) for minutes, text in lengths.items()]
        sheet.present(
            label(tr("No voice locks this device during a pause. It ends by itself."), "muted"), row(*buttons)
        )

    def _change_owner(self, profile_id: str) -> None:
        for profile in self._shell.profiles:
            if profile.id == profile_id:
                self._shell.change(tr("Change the owner"), partial(roles.make_owner, profile=profile))

    def _list_profiles(self) -> None:
        owner = self._shell.owner
        names = {one.id: one.name for one in self._shell.profiles}
        offer(self._who, names if owner else {"": tr("Owner…"), **names}, owner.id if owner else "")
        self._who.setHidden(self._who.count() < 2)
        self._refresh()

    def _refresh(self) -> None:
        status, owner = self._guard.status, self._shell.owner
        self.meter.show_status(status, owner.name if owner else "")
        is_idle = not (status.is_on or status.is_playing)
        is_failing = status.is_on and status.state is ProtectionState.FAULT
        self._resume.setText(tr("Try again") if is_failing else tr("Resume"))
        self._start.setEnabled(owner is not None)
        for control, is_shown in {
            self._start: not (status.is_on or self._is_demo),
            self._resume: is_failing or status.pause not in (None, PauseKind.HOLD),
            self._again: self._is_demo and is_idle,
            self._check_in: status.is_listening,
            self._pause: status.is_listening,
            self._stop: not is_idle,
            self._file: is_idle,
            self._call: status.is_listening and bool(status.playback_problem),
        }.items():
            if control.hasFocus() and not is_shown:
                self.setFocus()  # Or it would fall on the next button, for a stray key to press.
            control.setHidden(not is_shown)
        if status.playback_problem:
            note = tr(
                "{reason} So a call or video counts as another voice. For a call AVA can pause: "
                "no voice then locks this device, for up to an hour."
            )
            self._call_note.setText(note.format(reason=tr(status.playback_problem)))
        if status.state is not self._last_state:
            self._last_state = status.state
            self._day.refresh()
