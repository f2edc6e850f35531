"""An evaluation's figures and charts."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QGridLayout, QWidget

from ava_engine.evaluation import report
from ava_engine.runtime.sessions.evaluate import Evaluation
from avagui.shell import Shell
from avagui.widgets.dialogs import choose_path
from avagui.widgets.kit import button, fill, label, table
from avagui.widgets.layout import card, column, row, scrolling
from avagui.words import tr

_WIDE_WINDOW = 760


class Results(QWidget):
    finished = Signal()

    def __init__(self, shell: Shell, found: Evaluation) -> None:
        super().__init__()
        self._shell = shell
        self.found = found
        cards = QGridLayout()
        across = 4 if shell.window.width() >= _WIDE_WINDOW else 2
        for place in range(across):
            cards.setColumnStretch(place, 1)
        for place, (title, value, note) in enumerate(report.headlines(found.summary)):
            cards.addWidget(
                card(column(label(tr(title), "muted"), label(value, "title"), label(note, "muted"), None, spacing=2)),
                *divmod(place, across),
            )
        charts = []
        for name, svg in report.charts(found.summary).items():
            charts.append(chart := QSvgWidget())
            chart.load(svg.encode())
            chart.renderer().setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
            chart.setAccessibleName(tr(name))
            chart.setMinimumSize(240, 240)
        speakers = table(tr("By speaker"), [tr(name) for name in report.SPEAKER_COLUMNS])
        fill(speakers, [report.speaker_cells(one) for one in found.summary.speakers])
        speakers.setFixedHeight(56 + 44 * len(found.summary.speakers))
        notes = label("\n".join(map(tr, found.notes)), "muted")
        save = button(
            tr("Save the report"),
            lambda: choose_path(self, tr("Save the report"), self.save, save_as="report.html"),
            "primary",
        )
        top = row(button(tr("Back"), self.finished.emit), label(tr("Evaluation"), "heading"), None, save, spacing=12)
        self.setLayout(column(top, scrolling(column(cards, notes, row(*charts), speakers, None))))
        notes.setVisible(bool(found.notes))

    def save(self, path: Path) -> None:
        """The JSON goes beside the page, unless that would overwrite a file that the user did not choose."""
        beside = path.with_suffix(".json")

        parts = (self.found.summary, self.found.manifest, self.found.notes)

        def write() -> None:
            if not beside.exists():
                beside.write_text(report.as_json(*parts), encoding="utf-8")
            path.write_text(report.as_html(*parts), encoding="utf-8", errors="replace")

        self._shell.run(write, lambda _: self._shell.notice.emit(tr("Saved {path}").format(path=path)))
