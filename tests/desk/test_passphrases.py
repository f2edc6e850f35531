import numpy as np

from driver import answer, open_window, pause, press, until
from samples import clip, digits, hiss


def test_words_and_voice_are_judged_apart_in_all_four_combinations(workspace):
    page = open_window(workspace).show_page("Passphrase")
    until(lambda: page.library.count() == 2)
    page.library.setCurrentRow(1)
    for voice, voice_verdict in (("ljspeech", "✓ Right voice"), ("john", "✗ Wrong voice")):
        for words, words_verdict in (("phrase-again", "✓ Right words"), ("other-phrase", "✗ Wrong words")):
            press("Speak")
            answer(clip(voice, words))
            until(lambda: page.panel.words.text())
            assert (page.panel.words.text(), page.panel.voice.text()) == (words_verdict, voice_verdict)
    assert len(workspace.phrases.all()[0].attempts) == 4


def test_a_challenge_waits_for_digits_read_two_seconds_apart(workspace):
    panel = open_window(workspace).show_page("Passphrase").panel
    press("Speak")
    until(lambda: panel.audio_input.is_hearing)
    asked = panel.prompt.text().split()
    gaps_s = [0.2, 0.2, 0.2, 0.2, 2, 0.2, 2, 0]
    answer(np.concatenate([np.append(digits("ljspeech", one), hiss(s)) for one, s in zip(asked, gaps_s, strict=True)]))
    until(panel.words.text)
    assert (panel.words.text(), panel.voice.text()) == ("✓ Right words", "✓ Right voice")


def test_digits_are_read_aloud_before_the_microphone_opens(workspace, start, desk):
    panel = open_window(workspace).show_page("Passphrase").panel
    with (desk / "played.raw").open("wb") as played:
        start("parec", "-d", "speakers.monitor", "--latency-msec=50", stdout=played)
        press("Read aloud")
        press("Speak")
        until(lambda: any((desk / "played.raw").read_bytes()))
        assert not panel.audio_input.is_listening
        until(lambda: panel.audio_input.is_hearing)
        before = (desk / "played.raw").stat().st_size
        pause(1)
    assert not any((desk / "played.raw").read_bytes()[before:])
