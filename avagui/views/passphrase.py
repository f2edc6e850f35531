"""The library of phrases, their references and the attempts at them."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ava_engine.audio.decode import read_audio
from ava_engine.enrollment.script import Prompt
from ava_engine.passphrase.utterance import LONGEST_PHRASE_S
from ava_engine.runtime import passphrases
from ava_engine.runtime.models.catalog import WHISPER, whisper_file
from ava_engine.runtime.records import Phrase
from ava_engine.runtime.workspace import Access
from ava_engine.values import Floats
from avagui.guard import Guard
from avagui.shell import Shell
from avagui.views.attempt import AttemptPanel, percent
from avagui.views.models import install
from avagui.widgets.audio_input import Player
from avagui.widgets.dialogs import Sheet, ask, audio_filter, choose_path
from avagui.widgets.kit import button, field, fill, label, listing, relist, table
from avagui.widgets.layout import Beside, card, column, holding, row
from avagui.widgets.takes import RecordTakes
from avagui.words import moment, tr


def _outcome(is_right: bool, confidence: float | None) -> str:
    return ("✓ " if is_right else "✗ ") + ("" if confidence is None else f"{percent(confidence)}%")


class PassphrasePage(QWidget):
    def __init__(self, shell: Shell, guard: Guard) -> None:
        super().__init__()
        self._shell = shell
        self._phrases: list[Phrase] = []
        self.library = listing(tr("Phrases"))
        self.panel = AttemptPanel(shell, guard)
        self.library.currentRowChanged.connect(self._choose)
        self.panel.judged.connect(self._reload)
        self._new = button(tr("New phrase"), self._name_new)
        self._details = [button(tr("References"), self._references), button(tr("Attempts"), self._attempts)]
        self._better = button(tr("Get better matching"), lambda: install(shell, WHISPER), "quiet")
        self._shown: object = None
        self._is_adding = False
        left = holding(column(self.library, row(*self._details), self._new, self._better, spacing=8))
        self.setLayout(column(Beside(left, card(self.panel), (2, 5))))
        self.setFocusProxy(self.panel)
        shell.changed.connect(self._reload)
        self._loaded([])

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    @property
    def _chosen(self) -> Phrase | None:
        return dict(enumerate(self._phrases, 1)).get(self.library.currentRow())

    def _reload(self) -> None:
        if self._shell.workspace.is_open and self.isVisible():
            self._shell.run(self._shell.workspace.phrases.all, self._loaded)

    def _loaded(self, phrases: list[Phrase]) -> None:
        chosen = self._chosen
        known = {one.id for one in self._phrases}
        # A phrase that was just recorded comes up, to show how distinctive it is.
        if self._is_adding:
            chosen = next((one for one in phrases if one.id not in known), chosen)
        self._phrases = phrases
        names = {one.id: one.name for one in self._shell.profiles}
        titles = [one.name or tr("Pass-phrase of {name}").format(name=names.get(one.speaker, "?")) for one in phrases]
        place = next((place for place, one in enumerate(phrases, 1) if chosen and one.id == chosen.id), 0)
        relist(self.library, [tr("Random digits"), *titles], place)
        self._new.setEnabled(self._shell.owner is not None)
        self._better.setHidden(whisper_file(self._shell.workspace) is not None)
        self._choose()

    def _choose(self) -> None:
        phrase = self._chosen
        owner = self._shell.owner
        for one in self._details:
            one.setEnabled(phrase is not None)
        # Reloading must not wipe a verdict or stop a recording, so only a real change starts afresh.
        shown = (phrase and (phrase.id, len(phrase.references)), owner)
        if shown != self._shown:
            self._shown = shown
            self.panel.choose(phrase, self.library.currentItem().text() if owner else tr("Enroll a voice first"))

    def _get_audio(self, title: str, store: Callable[[Access, Floats], object]) -> None:
        def begin(access: Access) -> None:
            def keep(takes: list[Floats], microphone: str) -> None:
                self._shell.busy(title, lambda _: store(access, takes[0]))

            def record() -> None:
                sheet.accept()
                RecordTakes(
                    self,
                    title,
                    tr("Say the phrase once, in any language. Three words or more are best."),
                    [Prompt("phrase", "")],
                    self._shell.settings.microphone,
                    keep,
                )

            def read(path: Path) -> None:
                self._shell.busy(title, lambda _: store(access, read_audio(path, longest_s=LONGEST_PHRASE_S)))

            def import_file() -> None:
                sheet.accept()
                choose_path(self, title, read, kinds=audio_filter())

            sheet = Sheet(self, title)
            browse = button(tr("Import a file"), import_file)
            sheet.present(
                label(tr("A reference is a recording of the phrase, by anyone.")),
                actions=[browse, button(tr("Record"), record, "primary")],
            )

        self._shell.with_access(title, begin)

    def _name_new(self) -> None:
        def named(name: str) -> None:
            if owner := self._shell.owner:
                self._is_adding = True
                self._get_audio(
                    tr("New phrase"), lambda access, samples: passphrases.add_phrase(access, name, samples, owner)
                )

        ask(self, tr("New phrase"), "", tr("Continue"), named, field(tr("Name")))

    def _references(self) -> None:
        phrase = self._chosen
        owner = self._shell.owner
        if not (phrase and owner):
            return
        sheet = Sheet(self, tr("References"))
        listed = listing(tr("References"))
        player = Player(sheet, self._shell.fail)
        line = tr("Reference {number}, {seconds:.1f} s")
        relist(
            listed,
            [line.format(number=number, seconds=one.take.seconds) for number, one in enumerate(phrase.references, 1)],
        )

        def play() -> None:
            # Played aloud, a reference would let anyone record a passing attempt.
            take = phrase.references[listed.currentRow()].take
            self._shell.with_access(tr("Play a reference"), lambda _: player.play(lambda: take.samples), over=sheet)

        def remove() -> None:
            place = listed.currentRow()
            sheet.accept()
            self._shell.change(
                tr("Remove a reference"), lambda access: passphrases.remove_reference(access, phrase, place)
            )

        def add() -> None:
            sheet.accept()
            self._get_audio(
                tr("Add a reference"), lambda access, samples: passphrases.add_reference(access, phrase, samples, owner)
            )

        actions = [button(tr("Remove"), remove, "danger"), button(tr("Add"), add), button(tr("Play"), play, "primary")]
        sheet.present(
            listed,
            label(tr("Removing the last reference removes the phrase."), "muted"),
            actions=actions,
            dismiss=tr("Close"),
        )

    def _attempts(self) -> None:
        phrase = self._chosen
        if not phrase:
            return
        listed = table(tr("Attempts"), (tr("When"), tr("Words"), tr("Voice")))
        listed.setMinimumSize(480, 280)
        rows = [
            (
                moment(one.at),
                _outcome(one.right_words, one.words_confidence),
                _outcome(one.right_voice, passphrases.voice_confidence(one.voice_llr)),
            )
            for one in phrase.attempts
        ]
        fill(listed, rows)
        Sheet(self, tr("Attempts")).present(listed if rows else label(tr("There are none yet.")), dismiss=tr("Close"))
