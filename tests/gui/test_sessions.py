import time

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from ava_engine.evaluation.labels import Label
from ava_engine.runtime.sessions import importing
from avagui.sessions.review import Review
from driver import (
    open_window,
    pause,
    press,
    see,
    top_sheet,
    until,
    visible,
)
from samples import takeover, wav


def test_a_boundary_is_dragged_a_label_changed_and_the_session_rescored(workspace, tmp_path):
    (tmp_path / "a.txt").write_text("0\t12\tOwner\n12\t20\tGuest\n")
    importing.import_session(workspace.access(), wav(tmp_path / "a.wav", takeover(8)), tmp_path / "a.txt")
    page = open_window(workspace).show_page("Sessions")
    until(lambda: page.sessions)
    page.table.selectRow(0)
    press("Review")
    review = until(lambda: visible(Review))[0]
    press("Rescore")
    see("Rescored")
    canvas, lane = review.tracks.canvas, review.tracks._lane.vb
    points = [canvas.mapFromScene(lane.mapViewToScene(QPoint(at_s, 0))) - QPoint(0, 20) for at_s in (12, 11, 10, 8)]
    QTest.mouseMove(canvas.viewport(), points[0])
    pause(0.1)
    QTest.mousePress(canvas.viewport(), Qt.MouseButton.LeftButton, pos=points[0])
    for point in points[1:]:
        time.sleep(0.03)
        QTest.mouseMove(canvas.viewport(), point)
    QTest.mouseRelease(canvas.viewport(), Qt.MouseButton.LeftButton, pos=points[-1])
    first, second = review.session.labels
    assert first.end_sample == second.start_sample and first.end_s == pytest.approx(8, abs=0.1)
    review.go_to(2)
    review.relabel("Guest")
    until(lambda: workspace.sessions.all()[0].labels == (Label(0, first.end_sample, "Guest"), second))
    press("Next error")
    assert review.cursor_s < 8 and np.ptp(review.tracks.span) == pytest.approx(12)


def test_a_session_is_imported_and_exported_through_its_dialogs(workspace, tmp_path):
    def choose(path):
        (dialog,) = until(lambda: visible(QFileDialog))
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    (tmp_path / "a.txt").write_text("0\t8\tOwner\n8\t12\tGuest\n")
    page = open_window(workspace).show_page("Sessions")
    press("Import")
    choose(wav(tmp_path / "a.wav", takeover(8)))
    press("They have")
    until(lambda: page.sessions and not top_sheet())
    press("Export")
    see("not encrypted")
    press("Export")
    choose(tmp_path / "out")
    see("Exported to")
    (labels,) = (tmp_path / "out/test").glob("*.txt")
    assert [line.split("\t")[2] for line in labels.read_text().splitlines()] == ["Owner", "Guest"]
