"""The live view: the state in words, the dial, the last ten seconds, and the protection controls."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from ava_engine.audio.decode import read_blocks
from ava_engine.devices.sources import Playback
from ava_engine.pipeline import Decision
from ava_engine.runtime import demo
from ava_engine.runtime.protection.session import Armed
from avagui.guard import Guard
from avagui.shell import Shell
from avagui.views.more_speech import add_speech
from avagui.widgets.dialogs import audio_filter, choose_path
from avagui.widgets.kit import bar, button, check, choice, label, offer, tell
from avagui.widgets.layout import Beside, card, column, holding, row
from avagui.widgets.meters import Dial
from avagui.widgets.timeline import Timeline
from avagui.words import state_name, state_tone, tr


class LivePage(QWidget):
    def __init__(self, shell: Shell, guard: Guard, stage: Callable[[], object], *, is_demo: bool) -> None:
        super().__init__()
        self._shell, self._guard, self._is_demo = shell, guard, is_demo
        self.dial, self.timeline = Dial(), Timeline()
        self.state, self.detail = label(role="title", centred=True), label(role="muted", centred=True)
        self.detail.setMinimumHeight(44)
        self._suspicion, self._source = bar(tr("Evidence towards a lock")), label(role="muted")
        self._who = choice(tr("Whose voice to protect"), {}, lambda chosen: shell.change_settings(owner=chosen))
        self._start = button(
            tr("Start protecting"),
            lambda: shell.with_access(tr("Start protecting"), guard.start, always_ask=True),
            "primary",
        )
        self._stop = button(tr("Stop"), self._stop_pressed)
        self._check_in = button(tr("Check in"), lambda: shell.with_access(tr("Check in"), guard.check_in))
        self._pause = button(tr("Pause"), lambda: None)
        self._pause.setMenu(menu := QMenu(self))
        for minutes in (15, 60, 180):
            menu.addAction(tr("For {minutes} minutes").format(minutes=minutes), partial(guard.pause, minutes))
        self._file = button(
            tr("Play a file"), lambda: choose_path(self, tr("Play a file"), self.play_file, kinds=audio_filter())
        )
        self._again = button(tr("Play the demo again"), lambda: guard.play(demo.handover()), "primary")
        top_up = button(
            tr("Add 20 s of speech"), lambda: add_speech(shell, guard, shell.owner) if shell.owner else None
        )
        advice = label(tr("AVA has not heard you on this microphone, and may lock by mistake."))
        self._top_up = card(row(advice, top_up, grow=advice))
        evidence = row(label(tr("To lock"), "muted", wraps=False), self._suspicion, grow=self._suspicion)
        status = card(self.dial, self.state, self.detail, evidence, grow=self.dial)
        scorers = check(tr("Each scorer"), self.timeline.show_parts)
        charts = card(self.timeline, row(self._source, scorers, grow=self._source), grow=self.timeline)
        both = Beside(status, charts, (4, 7))
        controls = self._start, self._again, self._check_in, self._pause, self._stop, self._file
        self.setLayout(
            column(
                self._top_up,
                both,
                holding(row(*controls, None, self._who, button(tr("Present"), stage), spacing=8)),
                grow=both,
            )
        )
        guard.changed.connect(self._refresh)
        guard.events.connect(self._follow)
        shell.changed.connect(self._list_profiles)
        self._list_profiles()

    def play_file(self, path: Path) -> None:
        self._guard.play(Playback(path.name, partial(read_blocks, path)))

    def _stop_pressed(self) -> None:
        if self._guard.is_on:
            self._shell.with_access(tr("Stop protecting"), self._guard.stop)
        else:
            self._guard.rearm()

    def _list_profiles(self) -> None:
        owner = self._shell.owner
        offer(self._who, {one.id: one.name for one in self._shell.profiles}, owner.id if owner else "")
        self._who.setHidden(len(self._shell.profiles) < 2)
        self._refresh()

    def _refresh(self) -> None:
        guard, owner = self._guard, self._shell.owner
        is_running, armed = guard.watch.session is not None, guard.armed
        tell(self.state, state_name(guard.state), state_tone(guard.state))
        resting = (
            tr("AVA can lock this device when anyone but {name} speaks.").format(name=owner.name)
            if owner and guard.state == "off"
            else ""
        )
        self.detail.setText(guard.detail or resting)
        self._start.setText(tr("Resume") if guard.state == "paused" else tr("Start protecting"))
        for control, shown in {
            self._start: not (guard.is_listening or self._is_demo),
            self._again: self._is_demo and not is_running,
            self._check_in: guard.is_listening,
            self._pause: guard.is_listening,
            self._stop: guard.is_on or is_running,
            self._file: not (guard.is_on or is_running),
        }.items():
            control.setHidden(not shown)
        is_new = (
            guard.is_listening
            and armed
            and armed.microphone
            and owner
            and owner.microphones
            and armed.microphone not in owner.microphones
        )
        self._top_up.setHidden(not is_new)
        source = [armed.microphone, tr("checked in") if armed.checked_in else ""] if armed and is_running else []
        self._source.setText(
            " · ".join(filter(None, source)) or tr("Recordings of an allowed voice can pass this meter.")
        )
        if not is_running:
            self.dial.rest()
            self._suspicion.setValue(1000 * (guard.state == "locked"))

    def _follow(self, events: list[object]) -> None:
        for event in events:
            if isinstance(event, Armed):
                self.timeline.clear()
            elif isinstance(event, Decision):
                self.dial.follow(event)
                self._suspicion.setValue(round(1000 * event.status.suspicion))
        self.timeline.follow(events)
