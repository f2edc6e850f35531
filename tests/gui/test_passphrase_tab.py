import os
from pathlib import Path

import numpy as np

from avagui.widgets.alignment import AlignmentView, DigitsView
from driver import hand_over, open_window, pause, press, see, shows, top_sheet, type_into, until, visible
from samples import digits, hiss


def look(window, name):
    if folder := os.environ.get("AVA_SCREENSHOTS"):
        pause(0.2)
        window.grab().save(str(Path(folder, f"passphrase-{name}.png")))


def speak(panel, say):
    press("Speak")
    until(lambda: panel.audio_input.is_listening)
    hand_over(say(panel.prompt.text().split()))
    until(panel.words.text)


def test_a_challenge_names_the_wrong_digit_and_no_plot_is_empty(workspace):
    window = open_window(workspace)
    window.resize(900, 600)
    panel = window.show_page("Passphrase").panel
    see("Press Speak")
    assert not visible(AlignmentView | DigitsView)
    look(window, "start")

    def misread(asked):
        said = [*asked[:3], asked[2], *asked[4:]]
        return np.concatenate([np.append(digits("ljspeech", digit), hiss(1.2)) for digit in said])

    speak(panel, misread)
    assert (panel.words.text(), panel.voice.text()) == ("✗ Wrong words", "✓ Right voice")
    assert shows(f"The {panel.prompt.text().split()[3]} was not heard") and visible(DigitsView)
    look(window, "digits")


def test_a_new_phrase_shows_its_distinctiveness_and_attempts_their_confidence(workspace):
    window = open_window(workspace)
    window.resize(900, 600)
    page = window.show_page("Passphrase")
    until(lambda: page.library.count() == 2)
    press("New phrase")
    type_into("Name", "Odd numbers")
    press("Continue")
    press("Record")
    until(lambda: top_sheet().audio_input.is_listening)
    hand_over(digits("john", "13579"))
    see("Distinctiveness")
    assert page.panel.prompt.text() == "Odd numbers"
    speak(page.panel, lambda _: digits("ljspeech", "13279"))
    assert page.panel.words.text() == "✗ Wrong words" and visible(AlignmentView)
    look(window, "wrong-word")
    speak(page.panel, lambda _: digits("ljspeech", "13579"))
    assert page.panel.words.text() == "✓ Right words" and page.panel.words_detail.text().startswith("Confidence 9")
    stored = next(phrase for phrase in workspace.phrases.all() if phrase.name == "Odd numbers")
    assert [attempt.words_confidence > 0.9 for attempt in stored.attempts] == [True, False]
