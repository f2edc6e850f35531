"""What is happening, in the largest words on the stage."""

import math

from PySide6.QtWidgets import QFrame

from ava_engine.runtime.stage.cast import Role
from ava_engine.runtime.stage.show import Moment
from ava_engine.runtime.stage.story import BREATH_S, Story
from ava_engine.values import SetAside, State
from avagui.widgets.kit import label, tell
from avagui.widgets.layout import column
from avagui.words import isolated, state_name, state_tone, tr


def _who(moment: Moment | None) -> str:
    if moment is None:
        return ""
    if moment.decision.set_aside is SetAside.FAR:
        return tr("A voice far from the microphone is set aside")
    if moment.person is None:
        return tr("Someone else is speaking")
    if moment.person.role is Role.BYSTANDER:
        return tr("{name} is speaking, and is set aside").format(name=isolated(moment.person.name))
    return tr("{name} is speaking").format(name=isolated(moment.person.name))


def _delay(story: Story) -> str:
    takeover_s = story.time_of("takeover")
    cover_s = story.time_of("cover")
    lock_s = story.time_of("lock")
    if takeover_s is None or lock_s is None:
        return ""
    if cover_s is None and story.is_exact:
        text = tr("{lock:.1f} s after the takeover")
    elif cover_s is None:
        text = tr("About {lock:.1f} s after the takeover")
    elif story.is_exact:
        text = tr("The screen was hidden {cover:.1f} s after the takeover")
    else:
        text = tr("The screen was hidden about {cover:.1f} s after the takeover")
    return text.format(lock=lock_s - takeover_s, cover=(cover_s or lock_s) - takeover_s)


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self.headline = label(role="stage", centred=True, wraps=False)
        self.detail = label(role="prompt", centred=True)
        for line in (self.headline, self.detail):  # A long name must not widen the window.
            line.setMinimumWidth(1)
        layout = column(self.headline, self.detail, spacing=0)
        layout.setContentsMargins(8, 0, 8, 12)
        self.setLayout(layout)
        self.begin(meter_only=False)

    def begin(self, *, meter_only: bool) -> None:
        self._meter_only = meter_only
        self._speech: Moment | None = None
        self._say(state_name(State.LISTENING), "", state_tone(State.LISTENING))

    def follow(self, moment: Moment, story: Story) -> None:
        decision = moment.decision
        status = decision.status
        if moment.is_speech:
            self._speech = moment
        elif self._speech and decision.time_s - self._speech.decision.time_s > BREATH_S:
            self._speech = None
        if status.state is State.LOCKED:
            self._say(state_name(status.state), _delay(story) or tr(status.reason), "bad", is_alarm=True)
        elif status.state is State.COVERED:
            headline = tr("Covered: locks in {seconds} s").format(seconds=math.ceil(status.cover_left_s))
            way_out = tr("{name} can lift the cover by speaking").format(name=isolated(decision.profile))
            self._say(headline, way_out, "warning", is_alarm=True)
        elif status.state is State.DEAF:
            self._say(tr("AVA cannot hear"), tr(status.reason), "bad")
        elif self._meter_only:
            self._say(self._name(), tr("Meter only: nothing locks"), "")
        elif decision.is_guest and status.guest_left_s is not None:
            left = tr("The owner let this voice in. It may speak for {seconds} s more.")
            self._say(tr("Company"), left.format(seconds=math.ceil(status.guest_left_s)), "accent")
        else:
            self._say(state_name(status.state), _who(self._speech), state_tone(status.state))

    def _name(self) -> str:
        if self._speech is None:
            return state_name(State.LISTENING)
        return self._speech.person.name if self._speech.person else tr("Someone else")

    def _say(self, headline: str, detail: str, tone: str, *, is_alarm: bool = False) -> None:
        tell(self.headline, headline, "alarm" if is_alarm else tone)
        tell(self.detail, detail, "alarm" if is_alarm else "")
        alarm = tone if is_alarm else ""
        if self.property("alarm") != alarm:
            self.setProperty("alarm", alarm)
            self.style().polish(self)
            self.update()
