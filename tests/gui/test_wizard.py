import pytest

from avagui.wizard.wizard import Wizard
from driver import (
    close_everything,
    find,
    give_pin,
    hand_over,
    on_screen,
    open_window,
    press,
    see,
    shows,
    until,
    visible,
)
from enrolling import choose_a_pin, consent, pass_the_microphone_check, say_takes, spoken
from looks import look_at
from samples import clip, seconds


def test_a_first_enrollment_with_a_restart_a_redo_and_a_cancel(empty_workspace, room):
    window = open_window(empty_workspace)
    look_at(window, "welcome")
    press("Enroll my voice")
    see("about two minutes")
    look_at(window, "consent")
    consent("Owner")
    see("Microphone check")
    look_at(window, "microphone")
    say_takes(pass_the_microphone_check(), up_to=2)
    close_everything()

    window = open_window(empty_workspace)
    press("Go on enrolling")
    see("2 of 14")
    look_at(window, "resume")
    press("Go on")
    step = pass_the_microphone_check()
    assert step.place == 2 and not find("Finish early")
    press("Back")
    press("Hear it")
    press("Redo")
    hand_over(seconds(clip("john", "talk"), 0, 8))
    see("different voice")
    look_at(window, "refused")
    room.append(spoken("ljspeech", step.script[1]))
    until(lambda: 5 < step.prompter.words_read < 23, what="the highlight in mid-line")
    see("3 of 5")
    assert step.prompter.words_read == 0 and not step.feedback.text()

    rail = visible(Wizard)[0].rail
    say_takes(step, up_to=6)
    assert rail.current == "phrase"
    assert [rail.shares[kind] for kind in ("reading", "phrase", "digits")] == pytest.approx([1, 1 / 3, 0])
    hand_over(clip("ljspeech", "other-phrase"))
    press("Start this step again")
    see("1 of 3")
    look_at(window, "phrase")
    say_takes(step, up_to=9)
    press("Back")
    look_at(window, "digits")
    press("Next")
    say_takes(step)
    see("Choose a PIN")
    look_at(window, "pin")
    choose_a_pin()
    see("Learning your voice")
    press("Cancel")
    until(lambda: find("Finish"))
    assert empty_workspace.profiles.all() == []
    press("Finish")
    see("Try it out", within_s=90)
    room.append(seconds(clip("ljspeech", "talk"), 0, 8))
    see("That is Owner")
    look_at(window, "try-out")
    press("Continue")
    see("You're all set, Owner")
    assert on_screen().count("✓") == 4
    look_at(window, "done")
    press("Not now")
    (profile,) = empty_workspace.profiles.all()
    assert len(empty_workspace.profiles.takes(profile)) == 14 and profile.microphones == ("Test microphone",)
    assert len(empty_workspace.phrases.all()[0].references) == 3
    assert empty_workspace.settings.owner == profile.id and empty_workspace.drafts.load() is None


def test_the_full_protocol_is_a_choice(empty_workspace):
    open_window(empty_workspace)
    press("Enroll my voice")
    press("Use the research paper's full, longer protocol")
    see("five minutes")
    consent("Owner")
    assert len(pass_the_microphone_check().script) == 53
    see("1 of 13")


@pytest.mark.parametrize("trusted", [True, False])
def test_a_second_person_is_asked_about_trust_and_does_not_become_the_owner(protected, workspace, trusted):
    window = protected
    window.show_page("Profiles")
    press("Enroll someone")
    give_pin()
    consent("Adam")
    see("Is Adam trusted?")
    look_at(window, "trust")
    press("Trust this voice" if trusted else "Do not trust it")
    say_takes(pass_the_microphone_check("john"), "john", up_to=5)
    press("Finish early")
    see("Try it out", within_s=90)
    press("Continue")
    see("No digits yet")
    assert shows("will lock this device") != trusted
    assert not window.guard.is_listening
    press("Resume protecting")
    until(lambda: window.guard.is_listening)
    assert window.shell.owner.name == "Owner"
    assert workspace.profiles.named("Adam").trusted == trusted
