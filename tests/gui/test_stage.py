import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from ava_engine.runtime import demo
from avagui.stage.window import Stage
from driver import find, hand_over, open_window, pause, press, see, shows, until, visible
from looks import look_at
from samples import clip, seconds

SIZES = [(1920, 1080), (1280, 800), (800, 1280), (800, 600)]


def take_the_stage(workspace):
    open_window(workspace).take_the_stage()
    (stage,) = until(lambda: visible(Stage))
    stage.showNormal()
    stage.activateWindow()
    until(stage.isActiveWindow)
    return stage


def hit(key):
    QTest.keyClick(QApplication.focusWidget() or QApplication.activeWindow(), key)


@pytest.fixture
def short_countdown(monkeypatch):
    monkeypatch.setattr("avagui.stage.volunteer.COUNTDOWN_S", 1)


def name_the_volunteer(name):
    see("Type their name", within_s=90)
    QTest.keyClicks(QApplication.focusWidget(), name)
    hit(Qt.Key.Key_Return)
    see("erased when you leave")


def test_the_samples_lock_a_picture_that_keeps_the_chart_and_nothing_is_stored(empty_workspace, monkeypatch):
    handover = demo.handover
    monkeypatch.setattr(demo, "handover", lambda: handover(speed=6))
    stage = take_the_stage(empty_workspace)
    look_at(stage, "stage-sound-check", SIZES)
    hit(Qt.Key.Key_V)
    see("Synthetic voice A is speaking", within_s=90)
    hit(Qt.Key.Key_F)
    pause(0.1)
    frozen = stage.grab().toImage()
    pause(0.3)
    assert stage.grab().toImage() == frozen
    hit(Qt.Key.Key_Space)
    see("Covered: locks in")
    assert stage.live.progress.evidence == 1 and stage.live.progress.countdown < 1
    see("s after the takeover")
    chart = stage.live.chart
    assert chart.isVisible() and (stage.live.progress.evidence, stage.live.progress.countdown) == (1, 1)
    assert (chart.marks[0].kind, chart.marks[0].time_s, chart.marks[-1].kind) == ("takeover", demo.TAKEOVER_S, "lock")
    look_at(stage, "stage-locked", SIZES)
    hit(Qt.Key.Key_Escape)
    until(lambda: not visible(Stage))
    assert not empty_workspace.exists


def test_a_presenter_with_two_volunteers(workspace, room, short_countdown):
    stored = sorted(workspace.home.folder.rglob("*.ava"))
    stage = take_the_stage(workspace)
    until(lambda: stage.cast.people)
    hand_over(seconds(clip("ljspeech", "talk"), 19, 24))
    see("and AVA knows your voice here")
    press("E Enroll")
    assert shows("Get ready") and not stage.volunteer.audio_input.is_listening
    see("Read this aloud")
    look_at(stage, "stage-reading", SIZES)
    mixed = seconds(clip("john", "enroll"), 0, 16).copy()
    mixed[80000:144000] = clip("ljspeech", "talk")[:64000]
    hand_over(mixed)
    until(lambda: find("Use it anyway"))
    look_at(stage, "stage-warning", SIZES)
    press("Read again")
    hand_over(seconds(clip("john", "enroll"), 0, 16))
    name_the_volunteer("Emre")  # Its letters are the stage's keys too.
    hit(Qt.Key.Key_Space)
    hit(Qt.Key.Key_Return)
    hit(Qt.Key.Key_E)
    hand_over(seconds(clip("cori", "enroll"), 0, 16))
    name_the_volunteer("Vera")
    assert [(one.name, one.role) for one in stage.cast.people] == [
        ("Owner", "bystander"),
        ("Emre", "owner"),
        ("Vera", "stranger"),
    ]

    room += [seconds(clip("john", "talk"), 0, 4), seconds(clip("ljspeech", "talk"), 0, 6)]
    see("Emre is speaking")
    see("Owner is speaking, and is set aside")
    until(lambda: not room)
    assert not stage.live.story.marks
    room.append(seconds(clip("cori", "talk"), 0, 15))
    see("after the takeover")
    look_at(stage, "stage-three-people", SIZES)
    room.clear()

    hit(Qt.Key.Key_M)
    room.append(seconds(clip("cori", "talk"), 0, 6))
    until(lambda: stage.live.banner.headline.text() == "Vera")
    until(lambda: not room)
    assert not stage.live.story.marks and stage.live.is_running
    hit(Qt.Key.Key_P)
    look_at(stage, "stage-people", SIZES)
    hit(Qt.Key.Key_Space)
    hit(Qt.Key.Key_Escape)
    assert shows("Press Esc again") and len(stage.cast.people) == 3
    hit(Qt.Key.Key_Escape)
    until(lambda: not visible(Stage))
    assert sorted(workspace.home.folder.rglob("*.ava")) == stored
