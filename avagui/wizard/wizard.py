"""Leads from one step of enrollment to the next."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ava_engine.enrollment.takes import CONSENT_TEXT, Consent
from ava_engine.runtime.live import explain
from ava_engine.runtime.people.guided import GuidedEnrollment
from ava_engine.runtime.records import Profile
from ava_engine.runtime.workspace import Access
from avagui.bridge import Job
from avagui.shell import Shell
from avagui.widgets.kit import button, tell
from avagui.widgets.layout import column, holding, row
from avagui.wizard.closing import PinStep, TrainingStep, TryOutStep
from avagui.wizard.done import DoneStep
from avagui.wizard.opening import ConsentStep, MicrophoneStep, ResumeStep, TrustStep
from avagui.wizard.rail import StepRail
from avagui.wizard.speaking import SpeakingStep
from avagui.wizard.step import Step
from avagui.wizard.wording import wording_of
from avagui.words import tr

_WIDEST_PX = 940
_USUAL_KINDS = ("reading", "phrase", "digits", "lively")


class Wizard(QWidget):
    finished = Signal(bool)
    """Whether to start protecting."""

    def __init__(self, shell: Shell, access: Access) -> None:
        super().__init__()
        self._shell = shell
        self._access = access
        self._owner = shell.owner
        self._needs_pin = not shell.workspace.has_pin
        self._enrollment: GuidedEnrollment | None = None
        self.step = Step()
        self.rail = StepRail()
        self._leave = button(tr("Close"), lambda: self.finished.emit(False), "quiet")
        policy = self._leave.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._leave.setSizePolicy(policy)
        self._body = column(row(self.rail, self._leave, grow=self.rail), self.step, grow=self.step, spacing=16)
        page = holding(self._body, widest=_WIDEST_PX)
        self.setLayout(row(page))
        Job(self, lambda _: GuidedEnrollment.resume(access), self._begin, self._cannot_resume)

    def _step_names(self) -> dict[str, str]:
        kinds = [prompt.kind for prompt in self._enrollment.script] if self._enrollment else _USUAL_KINDS
        return {
            "you": tr("You"),
            "microphone": tr("Microphone"),
            **{kind: wording_of(kind).name for kind in kinds},
            **({"pin": tr("PIN")} if self._needs_pin else {}),
            "finish": tr("Finish"),
        }

    def _show_rail(self, current: str, share: float = 0.0) -> None:
        names = self._step_names()
        passed = list(names)[: list(names).index(current)]
        shares = dict.fromkeys(passed, 1.0)
        if self._enrollment:
            takes = self._enrollment.takes
            for kind in names:
                if places := self._enrollment.places_of(kind):
                    shares[kind] = sum(place in takes for place in places) / len(places)
        self.rail.show_steps(names, shares | {current: share}, current)

    def _show(self, step: Step, current: str, share: float = 0.0) -> None:
        self._show_rail(current, share)
        self.setFocus()  # Or it would fall on Close.
        self._leave.setVisible(current != "finish")
        old = self.step
        self.step = step
        self._body.replaceWidget(old, step)
        old.hide()
        old.deleteLater()
        if step.focusProxy():
            step.setFocus()

    def _begin(self, enrollment: GuidedEnrollment | None) -> None:
        if enrollment is None:
            self._ask_consent()
            return
        self._enrollment = enrollment
        step = ResumeStep(enrollment)
        step.resumed.connect(lambda: self._ask_trust(enrollment))
        step.discarded.connect(lambda: self._shell.run(enrollment.discard, lambda _: self._ask_consent()))
        self._show(step, "you", share=1)

    def _cannot_resume(self, error: Exception) -> None:
        self._shell.fail(error)
        self._ask_consent()

    def _ask_consent(self) -> None:
        self._enrollment = None
        step = ConsentStep()
        step.agreed.connect(lambda: self._shell.with_store(lambda: self._start_draft(step)))
        self._show(step, "you")

    def _start_draft(self, step: ConsentStep) -> None:
        name = step.name.text()
        consent = Consent.now(tr(CONSENT_TEXT))
        free_speech = step.free_speech.isChecked()
        is_short = not step.full_protocol.isChecked()

        def begin(_: object) -> GuidedEnrollment:
            return GuidedEnrollment.begin(self._access, name, consent, free_speech=free_speech, is_short=is_short)

        def failed(error: Exception) -> None:
            step.setEnabled(True)
            tell(step.message, tr(explain(error)), "bad")

        self.setFocus()
        step.setEnabled(False)
        Job(step, begin, self._ask_trust, failed)

    def _ask_trust(self, enrollment: GuidedEnrollment) -> None:
        """Before the takes, while the owner who gave the PIN is still at hand."""
        self._enrollment = enrollment
        if self._owner is None or enrollment.draft.trusted is not None:
            self._check_microphone(enrollment)
            return

        def save(trusted: bool) -> None:
            Job(step, lambda _: enrollment.set_trust(trusted), lambda _: self._ask_trust(enrollment), self._shell.fail)

        step = TrustStep(enrollment.draft.name, self._owner.name)
        step.chosen.connect(save)
        self._show(step, "you", share=0.5)

    def _check_microphone(self, enrollment: GuidedEnrollment) -> None:
        step = MicrophoneStep(self._shell, self._access)
        step.passed.connect(lambda: self._speak(enrollment))
        self._show(step, "microphone")

    def _speak(self, enrollment: GuidedEnrollment) -> None:
        def follow() -> None:
            shares = step.shares_of(step.kind)
            self._show_rail(step.kind, sum(shares) / len(shares))

        step = SpeakingStep(self._shell, enrollment)
        step.moved.connect(follow)
        step.backed_out.connect(lambda: self._check_microphone(enrollment))
        step.finished.connect(lambda: self._choose_pin(enrollment))
        self._show(step, step.kind)

    def _choose_pin(self, enrollment: GuidedEnrollment) -> None:
        if self._shell.workspace.has_pin:
            self._train(enrollment)
            return
        step = PinStep(self._access)
        step.finished.connect(lambda: self._train(enrollment))
        self._show(step, "pin")

    def _train(self, enrollment: GuidedEnrollment) -> None:
        step = TrainingStep(enrollment.finish)
        step.trained.connect(lambda profile: self._try_out(enrollment, profile))
        step.abandoned.connect(lambda: self._speak(enrollment))
        self._show(step, "finish")

    def _try_out(self, enrollment: GuidedEnrollment, profile: Profile) -> None:
        step = TryOutStep(self._shell, profile)
        step.finished.connect(lambda: self._shell.refresh(lambda: self._sum_up(enrollment, profile)))
        self._show(step, "finish", share=0.6)

    def _sum_up(self, enrollment: GuidedEnrollment, profile: Profile) -> None:
        is_owner = self._shell.owner is not None and self._shell.owner.id == profile.id
        is_protecting = self._shell.settings.protecting
        step = DoneStep(enrollment, profile, is_owner=is_owner, is_protecting=is_protecting)
        step.finished.connect(self.finished)
        self._show(step, "finish", share=1)
