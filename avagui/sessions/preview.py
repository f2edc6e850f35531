"""Shows what a label file holds before it is imported, and lets the user settle what it leaves open."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QAbstractItemView, QComboBox, QWidget

from ava_engine.evaluation.formats.columns import UNITS_S
from ava_engine.evaluation.formats.rows import Choices, Reading
from ava_engine.runtime.sessions import importing
from ava_engine.runtime.sessions.importing import Preview
from avagui.bridge import Job
from avagui.shell import Shell
from avagui.widgets.dialogs import Sheet
from avagui.widgets.kit import button, choice, field, label, listing, offer, relist, tell
from avagui.widgets.layout import column, holding, row
from avagui.words import clock, tr

_SHOWN_SPEAKERS = 6
_MOST_OFFERED = 500
_LIST_HEIGHT = 150


def _titled(title: str, control: QWidget) -> QWidget:
    return holding(column(label(title, "muted"), control, None, spacing=2))


class ImportPreview(Sheet):
    def __init__(
        self, parent: QWidget, shell: Shell, audio: Path, labels: Path, then: Callable[[Choices], object]
    ) -> None:
        super().__init__(parent, tr("Import"))
        self._shell = shell
        self._audio = audio
        self._labels = labels
        self._then = then
        self._reads = 0
        self._are_tiers_chosen = False
        self._offered: tuple[list[str], ...] = ()
        self.found = label(tr("Reading the labels…"))
        self._notes = label(role="muted")
        self._confirm = button(tr("They have"), self._submit, "primary")
        self._confirm.setEnabled(False)
        self._build_controls()
        self.setMinimumWidth(600)
        self.present(
            label(tr("{audio}, with the labels in {labels}").format(audio=audio.name, labels=labels.name), "muted"),
            self._tier_part,
            self._column_part,
            row(self._recording_part, self._speaker_part, self._encoding_part),
            self.found,
            self._notes,
            label(tr("Has everyone in this recording agreed that their voice is kept and scored?")),
            actions=[self._confirm],
        )
        for part in (self._tier_part, self._column_part, self._recording_part, self._speaker_part, self._encoding_part):
            part.hide()
        self._read()

    def _choice(self, title: str, options: dict[str, str]) -> tuple[QComboBox, QWidget]:
        box = choice(title, options, lambda _: self._read())
        return box, _titled(title, box)

    def _build_controls(self) -> None:
        self.tiers = listing(tr("Tiers"))
        self.tiers.setSelectionMode(QAbstractItemView.SelectionMode.MultiSelection)
        self.tiers.setMaximumHeight(_LIST_HEIGHT)
        self.tiers.itemSelectionChanged.connect(self._choose_tiers)
        places = {"": tr("Automatic"), "tier": tr("In the tiers' names"), "text": tr("In the intervals")}
        self.names_in, names_part = self._choice(tr("Speakers' names"), places)
        self._tier_part = holding(row(_titled(tr("Tiers"), self.tiers), names_part))

        roles = {"start": tr("Start"), "end": tr("End"), "duration": tr("Duration"), "speaker": tr("Speaker")}
        columns = {role: self._choice(title, {}) for role, title in roles.items()}
        self.columns = {role: box for role, (box, _) in columns.items()}
        units = {"": tr("Automatic"), "s": tr("Seconds"), "ms": tr("Milliseconds"), "min": tr("Minutes")}
        self.unit, unit_part = self._choice(tr("Unit"), units)
        parts = [part for _, part in columns.values()]
        self._column_part = holding(column(row(*parts[:3]), row(parts[3], unit_part), spacing=6))

        self.recording, self._recording_part = self._choice(tr("Recording"), {})
        self.speaker = field(tr("Name"))
        self.speaker.textChanged.connect(lambda: self._read())
        self._speaker_part = _titled(tr("All of it is said by"), self.speaker)
        encodings = {
            "": tr("Automatic"),
            "cp1250": tr("Central European"),
            "cp1251": tr("Cyrillic"),
            "cp1253": tr("Greek"),
            "cp1254": tr("Turkish"),
            "cp1255": tr("Hebrew"),
            "cp1256": tr("Arabic"),
            "cp932": tr("Japanese"),
            "cp949": tr("Korean"),
            "gb18030": tr("Chinese, simplified"),
            "cp950": tr("Chinese, traditional"),
            "mac-roman": tr("Western, older Macs"),
        }
        self.encoding, self._encoding_part = self._choice(tr("Encoding"), encodings)

    def _choose_tiers(self) -> None:
        self._are_tiers_chosen = True
        self._read()

    def choices(self) -> Choices:
        return Choices(
            tiers=tuple(item.text() for item in self.tiers.selectedItems()) if self._are_tiers_chosen else (),
            names_in=self.names_in.currentData(),
            speaker=self.speaker.text().strip(),
            columns={role: box.currentData() for role, box in self.columns.items() if box.currentData()},
            unit_s=UNITS_S.get(self.unit.currentData()),
            recording=self.recording.currentData() or "",
            encoding=self.encoding.currentData(),
        )

    def _read(self) -> None:
        """One read at a time, always of the latest choices."""
        self._reads += 1
        self._confirm.setEnabled(False)
        if self._reads == 1:
            choices = self.choices()
            workspace = self._shell.workspace
            Job(
                self, lambda _: importing.preview(workspace, self._audio, self._labels, choices), self._show, self._fail
            )

    def _fail(self, error: Exception) -> None:
        self.reject()
        self._shell.fail(error)

    def _offer(self, reading: Reading) -> None:
        offered = (reading.tiers, reading.columns, reading.recordings)
        if offered != self._offered and any(offered):
            self._offered = offered
            self._are_tiers_chosen = False
            relist(self.tiers, reading.tiers[:_MOST_OFFERED])
            automatic = {"": tr("Automatic")}
            headings = {str(place): heading or str(place) for place, heading in enumerate(reading.columns, 1)}
            for box in self.columns.values():
                offer(box, automatic | headings)
            offer(self.recording, automatic | {name: name for name in reading.recordings[:_MOST_OFFERED]})
            self._tier_part.setVisible(bool(reading.tiers))
            self._column_part.setVisible(bool(reading.columns))
            self._recording_part.setVisible(bool(reading.recordings))
        self.tiers.blockSignals(True)
        if not self._are_tiers_chosen:
            for item in map(self.tiers.item, range(self.tiers.count())):
                item.setSelected(item.text() in reading.used_tiers)
        self.tiers.blockSignals(False)

    def _show(self, found: Preview) -> None:
        is_stale = self._reads > 1
        self._reads = 0
        if is_stale:
            self._read()
            return
        self._offer(found.reading)
        if found.may_be_one_speaker:
            self._speaker_part.show()
        if not found.reading.is_unicode:
            self._encoding_part.show()
        speakers = found.seconds_by_speaker()
        shown = ", ".join(f"{name} ({clock(seconds)})" for name, seconds in speakers[:_SHOWN_SPEAKERS])
        summary = tr("Labels: {labels}. Speakers: {count}.").format(labels=len(found.labels), count=len(speakers))
        more = ", …" if len(speakers) > _SHOWN_SPEAKERS else ""
        tell(
            self.found,
            tr(found.problem) if found.problem else f"{summary}\n{shown}{more}",
            "bad" if found.problem else "good",
        )
        self._notes.setText("\n".join(map(tr, found.notes)))
        self._notes.setVisible(bool(found.notes))
        self._confirm.setEnabled(not found.problem)

    def _submit(self) -> None:
        choices = self.choices()
        self.accept()
        self._then(choices)
