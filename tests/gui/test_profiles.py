import numpy as np

from ava_engine.enrollment.takes import Consent, Take
from ava_engine.runtime.people import enrolling, learning, roles
from avagui.widgets.takes import RecordTakes
from driver import find, hand_over, on_screen, open_window, press, see, shows, type_into, until, visible
from enrolling import spoken
from looks import look_at
from samples import clip, digits, seconds


def open_profiles(workspace):
    window = open_window(workspace)
    return window, window.show_page("Profiles")


def test_learned_voiceprints_are_shown_and_forgotten(workspace, models):
    owner = workspace.profiles.named("Owner")
    for microphone in ("Desk microphone", "Headset"):
        enrolling.check_in(workspace.access(), owner, seconds(clip("ljspeech", "talk"), 0, 4), microphone)
    doubted = np.random.default_rng(0).normal(size=(8, len(models.backend.space.centre)))
    learning.that_was_me(workspace.access(), owner, doubted, "Headset")
    window, page = open_profiles(workspace)
    see("“That was me”, ")
    assert sum(text.startswith("Check-in, ") for text in on_screen()) == 2
    look_at(window, "profiles")
    forget = [one for one in page.findChildren(type(find("Forget"))) if "That was me" in one.accessibleName()]
    forget[-1].click()
    until(lambda: not shows("“That was me”, "))
    assert [one.source for one in learning.learned(workspace, owner)] == ["check-in", "check-in"]
    press("Forget all")
    see("Nothing yet")
    assert learning.learned(workspace, owner) == []


def test_the_cards_mark_the_owner_and_change_names_trust_and_owner(workspace):
    reading = Take.of(seconds(clip("john", "enroll"), 0, 12), "reading")
    adam = enrolling.enroll(workspace.access(), "<b>Adam</b>", [reading], Consent.now())
    window, page = open_profiles(workspace)
    first, second = (page.cards[one.id] for one in (workspace.profiles.named("Owner"), adam))
    see("Locks this device")
    assert first.badge.isVisible() and not second.badge.isVisible() and first.y() < second.y()
    press("Trusted")
    see("Can speak here")
    press("Less")
    second._toggle.click()
    see("No pass-phrase")
    look_at(window, "profiles-two")
    press("Make owner")
    see("will then lock it")
    press("Change the owner")
    until(lambda: second.badge.isVisible() and not first.badge.isVisible() and second.y() < first.y())
    assert roles.owner_of(workspace).id == adam.id
    press("Rename")
    type_into("Name", "Ádám")
    press("Rename")
    see("Ádám")
    press("Erase everything")
    press("Erase")
    until(lambda: not shows("Ádám"))
    assert [one.name for one in workspace.profiles.all()] == ["Owner"]


def test_a_damaged_profile_says_so_and_can_be_erased(workspace):
    next(workspace.home.folder.glob("profiles/*/profile.ava")).write_bytes(b"")
    window, _ = open_profiles(workspace)
    see("Damaged profile")
    look_at(window, "profiles-damaged")
    press("Erase everything")
    press("Erase")
    see("Nobody is enrolled")
    look_at(window, "profiles-empty")


def test_the_digits_are_recorded_in_four_rows(workspace):
    window, _ = open_profiles(workspace)
    see("No digits of their own")
    press("Record the digits")
    (sheet,) = until(lambda: visible(RecordTakes))
    look_at(window, "record-digits")
    hand_over(digits("ljspeech", sheet.prompts[1].text))
    until(lambda: not shows("1 of 4"), what="a refusal")
    for prompt in sheet.prompts:
        until(lambda prompt=prompt: sheet.prompt.text() == prompt.text)
        hand_over(spoken("ljspeech", prompt))
    see("Their own digits", within_s=90)
