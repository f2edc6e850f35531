"""The preview in which tiers and columns are chosen, and damaged sessions in the list."""

import os
from pathlib import Path

import pytest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from ava_engine.runtime.sessions import importing
from avagui.sessions.preview import ImportPreview
from driver import find, open_window, pause, press, see, top_sheet, until, visible
from label_files import textgrid, turns
from samples import hiss, wav


@pytest.fixture
def page(empty_workspace):
    empty_workspace.open()
    (window := open_window(empty_workspace)).resize(800, 600)
    return window.show_page("Sessions")


def look(page, name):
    if folder := os.environ.get("AVA_SCREENSHOTS"):
        pause(0.2)
        page.window().grab().save(str(Path(folder, f"import-{name}.png")))


def preview_of(folder, name, text):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    press("Import")
    (dialog,) = until(lambda: visible(QFileDialog))
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(wav(folder / "a.wav", hiss(12))))
    dialog.accept()
    return until(lambda: visible(ImportPreview))[0]


def pick(box, text):
    box.setCurrentIndex(box.findText(text))
    box.activated.emit(box.currentIndex())


def imported(page):
    press("They have")
    until(lambda: page.sessions and not top_sheet())
    return turns(page.sessions[0].labels)


def test_columns_their_unit_and_the_encoding_are_chosen(page, tmp_path):
    preview = preview_of(tmp_path, "a.csv", "Kto;Start;End\nИван;0;6000\nОля;6000;12000\n".encode("cp1251"))
    see("none of the columns “Kto”, “Start”, “End” is the speaker")
    look(page, "columns")
    assert not find("They have")
    pick(preview.columns["speaker"], "Kto")
    pick(preview.unit, "Milliseconds")
    pick(preview.encoding, "Cyrillic")
    see("Иван (0:06), Оля (0:06)")
    assert imported(page) == [(0, 6, "Иван"), (6, 12, "Оля")]


def test_tiers_are_chosen(page, tmp_path):
    tiers = {"Ann": [(0, 6, "hello")], "Bob": [(6, 12.5, "hi")], "Mood": [(0, 12, "calm")], "words": [(0, 6, "hello")]}
    preview = preview_of(tmp_path, "a.TextGrid", textgrid(tiers))
    see("“Mood” may not be a speaker")
    look(page, "tiers")
    for place in (0, 1):
        preview.tiers.item(place).setSelected(True)
    see("Speakers: 2")
    assert imported(page) == [(0, 6, "Ann"), (6, 12, "Bob")]
    see("were trimmed")


def test_a_speaker_is_named_for_an_aligner_s_words(page, tmp_path):
    preview = preview_of(tmp_path, "a.TextGrid", textgrid({"words": [(1, 2, "hello")], "phones": [(1, 2, "H")]}))
    see("says who speaks")
    look(page, "speaker")
    assert preview.speaker.isVisible()
    preview.speaker.setText("Dee")
    see("Dee (0:01)")
    assert imported(page) == [(1, 2, "Dee")]


def test_a_damaged_session_is_listed_beside_the_others_and_salvaged(empty_workspace, tmp_path):
    (tmp_path / "a.txt").write_text("0\t12\tAnn\n")
    for _ in range(2):
        session = importing.import_session(
            empty_workspace.access(), wav(tmp_path / "a.wav", hiss(12)), tmp_path / "a.txt"
        ).session
    audio = empty_workspace.home.folder / session.tape_folder / "audio.ava"
    audio.write_bytes(audio.read_bytes()[: audio.stat().st_size // 2])
    page = open_window(empty_workspace).show_page("Sessions")
    until(lambda: page.sessions)
    page.table.selectRow(0)
    look(page, "damaged")
    assert [page.table.item(row, 2).text() for row in range(2)] == ["Damaged", "0:12"] and not find("Review")
    press("Salvage")
    press("Salvage")
    until(lambda: page.table.item(0, 2).text() == "0:06")
