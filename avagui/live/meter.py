"""The two cards of a live meter: who is speaking, and the last ten seconds."""

from collections.abc import Sequence

from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QWidget

from ava_engine.pipeline import Decision
from ava_engine.runtime.protection.session import Armed, ListeningEvent
from ava_engine.runtime.protection.status import ProtectionState, ProtectionStatus
from avagui import theme
from avagui.icon import shield
from avagui.live.words import caption
from avagui.widgets.kit import bar, check, label, tell
from avagui.widgets.layout import Beside, Steps, card, column, holding, narrow, row
from avagui.widgets.meters import Dial
from avagui.widgets.timeline import Timeline
from avagui.words import clock, tr

_EMBLEM_SIZE = 132
_SET_ASIDE_HOLDS_STEPS = 15


def _explanation() -> QWidget:
    steps = {
        tr("It listens while you work"): tr("It compares what is said with your voice, and records nothing."),
        tr("Another voice hides the screen"): tr(
            "Say a few words and it is back, and your visitor may talk. Under Strict it locks at once."
        ),
        tr("If you are not there, it locks"): tr("Only your PIN or your login opens a lock, never a voice."),
    }
    rows = []
    for number, (title, text) in enumerate(steps.items(), start=1):
        words = column(label(title, "heading"), label(text, "muted"), spacing=2)
        rows.append(row(label(str(number), "step", centred=True), words, grow=words, spacing=16))
    return card(None, narrow(column(*rows, spacing=26), widest=560), None)


class LiveMeter(QWidget):
    def __init__(self, picture: QWidget | None = None) -> None:
        """`picture` takes the dial's place during a cover or a lock."""
        super().__init__()
        self._status = ProtectionStatus()
        self._owner = ""
        self._is_guest = False
        self._set_aside = ""
        self._steps_since_set_aside = 0
        self._picture = picture
        self.dial = Dial()
        self.dial.setMaximumHeight(330)
        self.timeline = Timeline()
        self.headline = label(role="title", centred=True)
        self.detail = label(role="muted", centred=True)
        self.detail.setMinimumHeight(44)
        self._emblem = label(centred=True)
        self._emblem_tone = ""
        self._company = label(role="muted", centred=True)
        self._suspicion = bar(tr("Doubt"))
        self._suspicion.setProperty("tone", "warning")
        self._doubt = holding(row(label(tr("Doubt"), "muted", wraps=False), self._suspicion, grow=self._suspicion))
        self._source = label(role="muted")
        self._countdown = label(role="huge", centred=True, wraps=False)
        words = self.headline, self._countdown, self.detail, self._company
        self._verdict = card(None, self.dial, self._emblem, *words, None, self._doubt, grow=self.dial)
        footer = row(self._source, check(tr("Each scorer"), self.timeline.show_parts), grow=self._source)
        self._charts = card(self.timeline, footer, grow=self.timeline)
        self._explanation = _explanation()
        self._left = Steps(self._verdict, *([picture] if picture else []))
        self._right = Steps(self._explanation, self._charts)
        self.setLayout(column(Beside(self._left, self._right, (4, 7))))
        theme.current.changed.connect(self._recolour)

    def show_status(self, status: ProtectionStatus, owner: str) -> None:
        self._status = status
        self._owner = owner
        is_hidden = status.state in (ProtectionState.COVERED, ProtectionState.LOCKED)
        is_running = status.is_listening or status.is_playing
        has_played = not status.is_on and status.state is not ProtectionState.FAULT and bool(status.reason)
        self._left.go_to(self._picture if self._picture and is_hidden else self._verdict)
        self._right.go_to(self._charts if is_running or is_hidden or has_played else self._explanation)
        self.dial.setVisible(is_running)
        self._doubt.setVisible(is_running)
        self._emblem.setHidden(is_running)
        if not is_running or status.state is ProtectionState.STARTING:
            self.dial.rest()
            self._suspicion.setValue(0)
        source = [status.microphone, tr("checked in today") if status.is_checked_in else ""]
        self._source.setText(" · ".join(filter(None, source)))
        self._show_words()

    def _show_words(self) -> None:
        status = self._status
        said = caption(
            status, self._owner, percent=self.dial.percent, is_guest=self._is_guest, set_aside=self._set_aside
        )
        tell(self.headline, said.headline, said.tone)
        self.detail.setText(said.detail)
        has_company = status.guest_left_s is not None and not self._is_guest
        company = tr("A guest may speak for {seconds} s.").format(seconds=status.guest_left_s)
        tell(self._company, company if has_company else "", "accent")
        self._company.setVisible(status.guest_left_s is not None)
        is_guests_turn = self._is_guest and (self.dial.percent or 0) < 50 and said.tone == "accent"
        self.dial.show_context(self._resting_caption(), status.guest_left_s if is_guests_turn else None)
        self._countdown.setText(clock(status.left_s) if status.pause and status.left_s else "")
        self._countdown.setVisible(bool(self._countdown.text()))
        if self._emblem_tone != said.tone and not self._emblem.isHidden():
            self._emblem_tone = said.tone
            self._recolour()

    def _resting_caption(self) -> str:
        if self._status.state is ProtectionState.DEAF:
            return tr("cannot hear")
        return tr("set aside") if self._set_aside else tr("no speech")

    def _recolour(self) -> None:
        colour = getattr(theme.current.colours, self._emblem_tone or "muted")
        picture = QPixmap.fromImage(shield(2 * _EMBLEM_SIZE, colour, struck=self._emblem_tone == "bad"))
        picture.setDevicePixelRatio(2)
        self._emblem.setPixmap(picture)

    def follow(self, events: Sequence[ListeningEvent]) -> None:
        for event in events:
            if isinstance(event, Armed):
                self.timeline.clear()
            elif isinstance(event, Decision):
                self._follow_decision(event)
        self.timeline.follow(events)
        if events and self.isVisible():
            self._show_words()

    def _follow_decision(self, decision: Decision) -> None:
        self.dial.follow(decision)
        self._suspicion.setValue(round(1000 * decision.status.suspicion))
        if decision.llr is not None or self.dial.percent is None:
            self._is_guest = decision.is_guest
        set_aside = decision.set_aside
        self._steps_since_set_aside = 0 if set_aside else self._steps_since_set_aside + 1
        if set_aside or self._steps_since_set_aside > _SET_ASIDE_HOLDS_STEPS:
            self._set_aside = set_aside or ""
