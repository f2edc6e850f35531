"""The stage's window and its keys. Nothing is written to the store, and a lock is only a picture of one."""

import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt, Signal
from PySide6.QtGui import QCloseEvent, QResizeEvent, QShortcut
from PySide6.QtWidgets import QBoxLayout, QPushButton, QStackedWidget, QWidget

from ava_engine.devices.sources import Microphone
from ava_engine.errors import Refused
from ava_engine.runtime import demo
from ava_engine.runtime.live import explain
from ava_engine.runtime.stage.cast import Cast
from ava_engine.runtime.stage.show import Show
from ava_engine.runtime.stage.story import Story
from ava_engine.runtime.stage.voices import sample_cast
from ava_engine.scoring.voice import Voice
from avagui import theme
from avagui.shell import Shell
from avagui.stage.live import LiveScreen
from avagui.stage.people import PeopleScreen
from avagui.stage.sound_check import SoundCheck
from avagui.stage.style import scale_for, style_sheet
from avagui.stage.volunteer import VolunteerScreen
from avagui.widgets.kit import button, label, tell
from avagui.widgets.layout import column, row
from avagui.words import tr

_CONFIRM_WITHIN_S = 5
_LEAST_HEIGHT_PX = 240


class Stage(QWidget):
    closed = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window, Qt.WindowType.Window)
        self.setWindowTitle(tr("AVA on stage"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._shell = shell
        self.cast = Cast()
        self._samples: Cast | None = None
        self._may_leave_until = 0.0
        self.sound_check = SoundCheck(shell, self.cast)
        self.volunteer = VolunteerScreen(shell)
        self.people = PeopleScreen()
        self.live = LiveScreen()
        self.volunteer.learned.connect(self._add_volunteer)
        self.people.finished.connect(self.reset)
        self.live.failed.connect(self._complain)
        self.sound_check.failed.connect(self._fail)
        self._screens = QStackedWidget()
        self._screens.setMinimumHeight(_LEAST_HEIGHT_PX)  # Or a hidden screen would leave no room for the keyboard.
        for screen in (self.sound_check, self.volunteer, self.people, self.live):
            self._screens.addWidget(screen)
        self.note = label(role="muted", centred=True)
        self._keys = self._add_keys()
        layout = column(self._screens, self.note, self._keys, grow=self._screens, spacing=4)
        layout.setContentsMargins(20, 16, 20, 8)
        self.setLayout(layout)
        theme.current.changed.connect(self._restyle)
        self.showFullScreen()
        self.reset()

    def _add_keys(self) -> QBoxLayout:
        self._meter_only = self._key("M", tr("Meter only"), self.reset, is_switch=True)
        self._uses_samples = self._key("V", tr("Samples"), self.reset, is_switch=True)
        QShortcut("Space", self, self.freeze)
        keys = [
            self._key("E", tr("Enroll"), self.enroll),
            self._key("P", tr("People"), self.choose_people),
            self._meter_only,
            self._uses_samples,
            self._key("R", tr("Reset"), self.reset),
            self._key("F", tr("Freeze"), self.freeze),
            self._key("S", tr("Picture"), self.save_picture),
            self._key("Esc", tr("Leave"), self._leave),
        ]
        return row(None, *keys, None, spacing=2)

    def _key(self, key: str, text: str, action: Callable[[], object], *, is_switch: bool = False) -> QPushButton:
        made = button(f"{key} {text}", action, "tab")
        made.setCheckable(is_switch)
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Or Space and Enter would press whichever was used last.
        QShortcut(key, self, made.click, autoRepeat=False)
        return made

    def _restyle(self) -> None:
        self.setStyleSheet(style_sheet(scale_for(self.size())))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._restyle()

    def _show(self, screen: QWidget, note: str = "") -> None:
        self.setFocus()
        self.live.stop()
        self._screens.setCurrentWidget(screen)
        tell(self.note, note)

    def _complain(self, text: str) -> None:
        tell(self.note, text, "bad")

    def _fail(self, error: Exception) -> None:
        self._complain(tr(explain(error)))

    def reset(self) -> None:
        """Listens afresh, with the same people."""
        if not self._uses_samples.isChecked():
            self._listen()
        elif self._samples:
            self._play_samples(self._samples)
        else:
            self._show(self.volunteer)
            workspace = self._shell.workspace
            headline = tr("Learning the sample voices")
            self.volunteer.learn(headline, lambda progress: sample_cast(workspace, progress), self._play_samples)

    def _new_show(self, cast: Cast) -> Show:
        return Show(self._shell.workspace, cast, meter_only=self._meter_only.isChecked())

    def _listen(self) -> None:
        microphone = self._shell.settings.microphone
        if self.cast.owner:
            self._show(self.live, tr("Volunteers' voices are erased when you leave.") if self.cast.volunteers else "")
            self.live.start(self.cast, self._new_show(self.cast), Microphone(microphone), Story())
        elif self.cast.volunteers:
            self.choose_people()
        else:
            hint = tr("Your own voice is a bystander's, and locks nothing. P makes you the owner.")
            self._show(self.sound_check, hint if self._shell.owner else "")
            self.sound_check.start()

    def _play_samples(self, samples: Cast) -> None:
        self._samples = samples
        self._show(self.live, tr("Synthetic sample voices"))
        self.live.start(samples, self._new_show(samples), demo.handover(), Story(known_takeover_s=demo.TAKEOVER_S))

    def enroll(self) -> None:
        """Adds a volunteer to those who are there."""
        try:
            self.cast.check_room()
        except Refused as error:
            self._fail(error)
            return
        self._uses_samples.setChecked(False)
        consent = tr("By reading you agree that AVA learns your voice for this talk. It is never saved.")
        self._show(self.volunteer, consent)
        self.volunteer.start()

    def _add_volunteer(self, voice: Voice) -> None:
        names = (tr("Volunteer {number}").format(number=number) for number in count(1))
        newcomer = self.cast.add(next(name for name in names if not self.cast.is_taken(name)), voice)
        self._show(self.people, tr("Type their name, and press Enter."))
        self.people.start(self.cast, newcomer)

    def choose_people(self) -> None:
        self._uses_samples.setChecked(False)
        self._show(self.people)
        self.people.start(self.cast)

    def freeze(self) -> None:
        if self.live.is_running:
            self.live.stop()
            tell(self.note, tr("Frozen. F or Space goes on."))
        elif self.live.isVisible():
            self.reset()

    def save_picture(self) -> None:
        folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.PicturesLocation))
        path = (folder if folder.is_dir() else Path.home()) / time.strftime("AVA %Y-%m-%d %H.%M.%S.png")
        if self.grab().save(str(path)):
            tell(self.note, tr("Saved {path}").format(path=path))
        else:
            self._complain(tr("Could not save {path}").format(path=path))

    def _leave(self) -> None:
        if self.volunteer.isVisible():
            self._uses_samples.setChecked(False)
            self.reset()
        elif self.cast.volunteers and time.monotonic() > self._may_leave_until:
            self._may_leave_until = time.monotonic() + _CONFIRM_WITHIN_S
            tell(self.note, tr("Leaving erases the volunteers' voices. Press Esc again to leave."), "warning")
        else:
            self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.live.stop()
        self.cast.people.clear()
        self.closed.emit()
