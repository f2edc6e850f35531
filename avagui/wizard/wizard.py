"""Leads from one step of enrollment to the next."""

import secrets

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ava_engine.enrollment.takes import CONSENT_TEXT, Consent, Take
from ava_engine.names import clean_name
from ava_engine.runtime.live import explain
from ava_engine.runtime.people import enrolling
from ava_engine.runtime.people.coach import Coach
from ava_engine.runtime.records import Draft, Profile
from ava_engine.runtime.workspace import Access
from ava_engine.values import Progress
from avagui.bridge import Job
from avagui.shell import Shell
from avagui.widgets.kit import button, label, tell
from avagui.widgets.layout import card, column, narrow, row
from avagui.widgets.pin import NewPin
from avagui.wizard.closing import TrainingStep, TryOutStep
from avagui.wizard.opening import ConsentStep, MicrophoneStep
from avagui.wizard.speaking import SpeakingStep
from avagui.words import tr

_STEPS = 6


class Wizard(QWidget):
    finished = Signal(bool)
    """Whether to start protecting."""

    def __init__(self, shell: Shell, access: Access) -> None:
        super().__init__()
        self._shell, self._access, self._workspace = shell, access, shell.workspace
        self.step, self._title, self._count = QWidget(), label(role="title"), label(role="muted", wraps=False)
        self._leave = button(tr("Close"), lambda: self.finished.emit(False), "quiet")
        self._body = column(row(self._title, self._count, self._leave, grow=self._title), self.step, grow=self.step)
        self.setLayout(narrow(self._body, widest=820))
        Job(
            self,
            lambda _: self._workspace.drafts.load() if self._workspace.is_open else None,
            self._begin,
            lambda _: self._ask_consent(),
        )

    def _show(self, number: int, title: str, step: QWidget) -> None:
        self._title.setText(title)
        self._count.setText(tr("Step {number} of {count}").format(number=number, count=_STEPS))
        self._leave.setHidden(number > 4)
        old, self.step = self.step, step
        self._body.replaceWidget(old, step)
        self.setFocus()  # Or it would fall on Close.
        old.hide()
        old.deleteLater()
        if step.focusProxy():
            step.setFocus()

    def _begin(self, found: tuple[Draft, dict[int, Take]] | None) -> None:
        if not found:
            self._ask_consent()
            return
        draft, takes = found
        text = tr("{name} began enrolling and made {count} recordings. They are kept, encrypted.").format(
            name=draft.name, count=len(takes)
        )
        anew = button(
            tr("Erase them and start again"),
            lambda: self._shell.run(self._workspace.drafts.discard, lambda _: self._ask_consent()),
        )
        go_on = button(tr("Go on"), lambda: self._check_microphone(draft, takes), "primary")
        self._show(
            1, tr("Welcome back"), card(None, label(text, "prompt", centred=True), row(None, anew, go_on, None), None)
        )

    def _ask_consent(self) -> None:
        step = ConsentStep()

        def save() -> None:
            name, free_speech = step.name.text(), step.free_speech.isChecked()

            def work(_: object) -> Draft:
                draft = Draft(clean_name(name), Consent.now(tr(CONSENT_TEXT)), secrets.randbits(32), free_speech)
                self._workspace.profiles.check_free(draft.name)
                self._workspace.drafts.discard()
                self._workspace.drafts.save(draft)
                return draft

            Job(
                step,
                work,
                lambda draft: self._check_microphone(draft, {}),
                lambda error: tell(step.message, tr(explain(error)), "bad"),
            )

        step.agreed.connect(lambda: self._shell.with_store(save))
        self._show(1, tr("Enroll your voice"), step)

    def _check_microphone(self, draft: Draft, takes: dict[int, Take]) -> None:
        self._draft, step = draft, MicrophoneStep(self._shell, self._access)
        step.passed.connect(lambda: Job(step, lambda _: Coach(self._workspace, takes), self._speak, self._shell.fail))
        self._show(2, tr("Microphone check"), step)

    def _speak(self, coach: Coach) -> None:
        self._coach, step = coach, SpeakingStep(self._shell, self._draft, coach)
        step.finished.connect(self._choose_pin)
        self._show(3, tr("Let AVA hear you"), step)

    def _choose_pin(self) -> None:
        if self._workspace.has_pin:
            self._train()
            return
        (new_pin := NewPin(self._access.set_pin)).finished.connect(self._train)
        advice = label(tr("A voice can only lock this device. The PIN unlocks it."), "muted", centred=True)
        self._show(4, tr("Choose a PIN"), card(None, advice, narrow(new_pin, widest=460), None))

    def _train(self) -> None:
        takes, draft = [take for _, take in sorted(self._coach.takes.items())], self._draft

        def work(progress: Progress) -> Profile:
            profile = enrolling.enroll(self._access, draft.name, takes, draft.consent, progress)
            self._workspace.drafts.discard()
            if not self._workspace.settings.owner:
                self._access.change_settings(owner=profile.id)
            return profile

        step = TrainingStep(work)
        step.trained.connect(self._try_out)
        step.abandoned.connect(lambda: self._speak(self._coach))
        self._show(5, tr("Learning your voice"), step)

    def _try_out(self, profile: Profile) -> None:
        (step := TryOutStep(self._shell, profile)).finished.connect(self.finished)
        self._show(6, tr("Try it out"), step)
