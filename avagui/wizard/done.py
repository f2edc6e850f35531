"""The last page: what AVA has learned, and what happens next."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout

from ava_engine.runtime.people.guided import GuidedEnrollment
from ava_engine.runtime.records import Profile
from avagui.widgets.fact import fact
from avagui.widgets.kit import button, label, tell
from avagui.widgets.layout import card, column, narrow
from avagui.widgets.ring import VoiceRing
from avagui.wizard.step import Step
from avagui.words import tr


def _facts(enrollment: GuidedEnrollment, profile: Profile) -> list[QLayout]:
    kinds = {take.kind for take in enrollment.takes.values()}
    learned_and_skipped = {
        "phrase": (tr("Your pass-phrase"), tr("No pass-phrase yet. Add one under Passphrase.")),
        "digits": (tr("Your digits, for check-ins"), tr("No digits yet. Record them under Profiles.")),
        "lively": (tr("Your lively voice"), tr("No lively speech yet. Add speech under Profiles.")),
    }
    facts = [fact(tr("Your everyday voice, from {seconds:.0f} s of speech").format(seconds=profile.speech_s))]
    for kind, (learned, skipped) in learned_and_skipped.items():
        facts.append(fact(learned if kind in kinds else skipped, is_done=kind in kinds))
    return facts


class DoneStep(Step):
    finished = Signal(bool)
    """Whether to start protecting."""

    def __init__(self, enrollment: GuidedEnrollment, profile: Profile, *, is_owner: bool, is_protecting: bool) -> None:
        super().__init__(tr("You're all set, {name}").format(name=profile.name))
        self._explain(profile, is_owner=is_owner, is_protecting=is_protecting)
        if is_owner and not is_protecting:
            later = button(tr("Not now"), lambda: self.finished.emit(False))
            buttons = [later, button(tr("Start protecting"), lambda: self.finished.emit(True), "primary")]
        else:
            verb = tr("Resume protecting") if is_protecting else tr("Done")
            buttons = [button(verb, lambda: self.finished.emit(False), "primary")]
        ring = VoiceRing(largest=200)
        ring.show_progress([1], is_ticked=True)
        summary = card(label(tr("AVA has learned"), "heading"), *_facts(enrollment, profile))
        self.arrange(column(None, ring, narrow(summary, widest=460), None, None, grow=ring, spacing=24), right=buttons)
        self.setFocusProxy(buttons[-1])

    def _explain(self, profile: Profile, *, is_owner: bool, is_protecting: bool) -> None:
        if is_owner:
            text = tr("AVA can now listen while you work, and hide the screen if someone else takes over.")
        elif profile.trusted:
            text = tr("Your voice is trusted, so you can speak here without locking this device.")
        elif is_protecting:
            text = tr("Your voice is not trusted, and will lock this device. Hand it back before protection resumes.")
        else:
            text = tr("Your voice is not trusted, and will lock this device once it is protected.")
        tell(self.purpose, text, "" if is_owner or profile.trusted else "warning")
