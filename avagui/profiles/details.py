"""What AVA holds of a person: what they enrolled, and the voiceprints that it has learned since."""

from collections.abc import Sequence

from PySide6.QtCore import QDateTime, QLocale
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from ava_engine.runtime.people import learning
from ava_engine.runtime.people.summary import Summary
from ava_engine.runtime.records import LearnedPrint, Profile
from avagui.shell import Shell
from avagui.widgets.fact import fact
from avagui.widgets.kit import button, label, named, tell
from avagui.widgets.layout import MARGIN, Beside, column, row
from avagui.words import time_of_day, tr


def _when(at: float) -> str:
    day = QLocale.system().toString(QDateTime.fromSecsSinceEpoch(int(at)), tr("d MMMM yyyy"))
    return tr("{day}, {time}").format(day=day, time=time_of_day(at))


def _panel(*parts: QWidget | QLayout) -> QFrame:
    panel = QFrame()
    panel.setProperty("role", "panel")
    layout = column(*parts, None, spacing=8)
    layout.setContentsMargins(MARGIN, 12, MARGIN, 12)
    panel.setLayout(layout)
    return panel


def _enrolled(profile: Profile, summary: Summary) -> QFrame:
    takes = summary.takes
    speech = tr("{seconds:.0f} s of speech, encrypted on this device ({size:.1f} MB)")
    facts = [
        fact(speech.format(seconds=profile.speech_s, size=summary.size_bytes / 1e6)),
        fact(tr("A pass-phrase") if takes["phrase"] else tr("No pass-phrase"), is_done="phrase" in takes),
        fact(tr("Their own digits") if takes["digits"] else tr("No digits of their own"), is_done="digits" in takes),
        fact(tr("Lively speech") if takes["lively"] else tr("No lively speech yet"), is_done="lively" in takes),
    ]
    if profile.microphones:
        facts.append(fact(tr("Heard through {microphones}").format(microphones=", ".join(profile.microphones))))
    consent = tr("Consent, {when}: “{text}”").format(when=_when(profile.consent.at), text=profile.consent.text)
    return _panel(label(tr("Enrolled"), "heading"), *facts, label(consent, "muted"))


class Details(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._shown: object = None
        self._content = QWidget()
        self._layout = column(self._content)
        self.setLayout(self._layout)

    def show_summary(self, profile: Profile, summary: Summary) -> None:
        shown = (profile, [one.id for one in summary.learned])
        if shown != self._shown:
            self._shown = shown
            self._replace(Beside(_enrolled(profile, summary), self._learned(profile, summary.learned), (1, 1)))

    def show_fault(self, text: str) -> None:
        self._shown = None
        message = label()
        tell(message, text, "bad")
        self._replace(message)

    def _replace(self, content: QWidget) -> None:
        self._layout.replaceWidget(self._content, content)
        self._content.hide()
        self._content.deleteLater()
        self._content = content

    def _learned(self, profile: Profile, prints: Sequence[LearnedPrint]) -> QFrame:
        heading = label(tr("Learned since"), "heading")
        if not prints:
            advice = tr(
                "Nothing yet. Each day's check-in, and each “That was me”, adds a voiceprint here, "
                "so that AVA makes fewer mistakes with use. No audio is kept for them."
            )
            return _panel(heading, label(advice, "muted"))
        forget_all = button(tr("Forget all"), lambda: self._forget(profile, prints), "quiet")
        rows = [self._print_row(profile, one) for one in reversed(prints)]
        return _panel(heading, *rows, row(None, forget_all)) if len(prints) > 1 else _panel(heading, *rows)

    def _print_row(self, profile: Profile, one: LearnedPrint) -> QLayout:
        what = tr("Check-in, {when}") if one.source == learning.CHECK_IN else tr("“That was me”, {when}")
        title = what.format(when=_when(one.at))
        words = column(label(title), label(one.microphone or tr("From a recording"), "muted"), spacing=0)
        forget = button(tr("Forget"), lambda: self._forget(profile, [one]), "quiet")
        return row(words, named(forget, tr("Forget: {what}").format(what=title)), grow=words)

    def _forget(self, profile: Profile, prints: Sequence[LearnedPrint]) -> None:
        ids = [one.id for one in prints]
        self._shell.change(tr("Forget a voiceprint"), lambda access: learning.forget(access, profile, ids))
