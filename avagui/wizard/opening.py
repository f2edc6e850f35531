"""The steps before the takes: an unfinished enrollment, consent, trust, and the microphone check."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from ava_engine.enrollment.review import sound_problem
from ava_engine.enrollment.takes import CONSENT_TEXT
from ava_engine.names import LONGEST_NAME
from ava_engine.runtime.people.guided import GuidedEnrollment
from ava_engine.runtime.workspace import Access
from ava_engine.values import Floats
from avagui.shell import Shell
from avagui.widgets.audio_input import AudioInput
from avagui.widgets.kit import button, check, field, label, tell
from avagui.widgets.layout import card, column, narrow, row, scrolling
from avagui.widgets.microphones import MicrophoneChoice
from avagui.widgets.ring import VoiceRing
from avagui.wizard.step import Step
from avagui.words import isolated, tr

_FORM_PX = 560
_TICK_SHOWN_MS = 800


class ResumeStep(Step):
    resumed = Signal()
    discarded = Signal()

    def __init__(self, enrollment: GuidedEnrollment) -> None:
        made = len(enrollment.takes)
        count = len(enrollment.script)
        super().__init__(
            tr("Welcome back, {name}").format(name=enrollment.draft.name),
            tr("You have made {made} of {count} recordings. They are kept, encrypted.").format(made=made, count=count),
        )
        ring = VoiceRing(largest=220)
        ring.show_progress([made / count], figure=f"{made / count:.0%}")
        anew = button(tr("Erase them and start again"), self.discarded.emit, "danger")
        go_on = button(tr("Go on"), self.resumed.emit, "primary")
        self.arrange(column(None, ring, None, grow=ring), left=[anew], right=[go_on])
        self.setFocusProxy(go_on)


class ConsentStep(Step):
    agreed = Signal()

    def __init__(self) -> None:
        super().__init__(tr("Enroll your voice"))
        self.name = field(tr("Your name"))
        self.name.setMaxLength(LONGEST_NAME)
        self.consent = check(tr("I agree"), lambda _: self._refresh())
        self.free_speech = check(tr("I would rather talk freely than read"))
        self.full_protocol = check(tr("Use the research paper's full, longer protocol"), lambda _: self._refresh())
        self.message = label(centred=True)
        self._next = button(tr("Continue"), self.agreed.emit, "primary")
        self.name.textChanged.connect(self._refresh)
        self.name.returnPressed.connect(self._next.click)
        options = column(self.free_speech, self.full_protocol, spacing=0)
        options.setContentsMargins(16, 0, 0, 0)
        form = narrow(
            card(label(tr("What should AVA call you?"), "heading"), self.name),
            card(label(tr("Your voice stays yours"), "heading"), label(tr(CONSENT_TEXT)), self.consent),
            options,
            widest=_FORM_PX,
        )
        fields = scrolling(column(None, form, None, None))
        self.arrange(column(fields, self.message, grow=fields), right=[self._next])
        self.setFocusProxy(self.name)
        self._refresh()

    def _refresh(self) -> None:
        self._next.setEnabled(bool(self.name.text().strip()) and self.consent.isChecked())
        if self.full_protocol.isChecked():
            self.purpose.setText(tr("The whole passage, a pass-phrase eight times and 30 digit pairs: five minutes."))
        else:
            self.purpose.setText(tr("A short passage, a pass-phrase and some digits: about two minutes, hands free."))


class TrustStep(Step):
    chosen = Signal(bool)

    def __init__(self, name: str, owner: str) -> None:
        super().__init__(
            tr("Is {name} trusted?").format(name=name),
            tr("This device stays {owner}'s. You can change the answer later, under Profiles.").format(owner=owner),
        )
        trusted = self._option(
            tr("Trust this voice"),
            tr("{name} can speak here, and use this device, without locking it.").format(name=isolated(name)),
            trusted=True,
        )
        stranger = self._option(
            tr("Do not trust it"),
            tr("While AVA is protecting, {name}'s voice locks this device, as a stranger's does.").format(name=name),
            trusted=False,
        )
        self.arrange(column(None, narrow(trusted, stranger, widest=_FORM_PX), None, None))

    def _option(self, verb: str, meaning: str, *, trusted: bool) -> QFrame:
        text = label(meaning)
        choose = button(verb, lambda: self.chosen.emit(trusted))
        choose.setMinimumWidth(170)
        return card(row(text, choose, grow=text, spacing=20))


class MicrophoneStep(Step):
    passed = Signal()

    def __init__(self, shell: Shell, access: Access) -> None:
        super().__init__(tr("Microphone check"), tr("AVA makes sure that it can hear you clearly."))
        self._shell = shell
        self._access = access
        self._ring = VoiceRing()
        self.audio_input = AudioInput(self._ring)
        self.audio_input.recorded.connect(self._heard)
        self.message = label(role="heading", centred=True)
        self._onward = QTimer(self, singleShot=True, interval=_TICK_SHOWN_MS)
        self._onward.timeout.connect(self.passed)
        prompt = label(tr("Sit as you usually do, and say a few words."), "prompt", centred=True)
        chooser = MicrophoneChoice(lambda: shell.settings.microphone, self._choose)
        stand = card(None, prompt, None, self.audio_input, self.message, None)
        self.arrange(column(stand, narrow(chooser, widest=_FORM_PX), grow=stand))

    def showEvent(self, event: QShowEvent) -> None:
        self._listen()

    def _listen(self) -> None:
        self._onward.stop()
        self._ring.show_progress([0])
        tell(self.message, "")
        self.audio_input.listen(self._shell.settings.microphone)

    def _choose(self, name: str) -> None:
        self._onward.stop()
        self._shell.run(
            lambda: self._access.change_settings(microphone=name), lambda _: self._shell.refresh(self._listen)
        )

    def _heard(self, samples: Floats) -> None:
        if problem := sound_problem(samples):
            tell(self.message, tr(problem), "bad")
            return
        self.audio_input.stop()
        self._ring.show_progress([1], is_ticked=True)
        tell(self.message, tr("That sounds good."), "good")
        self._onward.start()
