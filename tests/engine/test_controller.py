import json
import time

import pytest

from ava_engine.devices.sources import Microphone
from ava_engine.errors import BadInput, Refused
from ava_engine.policy import PRESETS
from ava_engine.runtime.people import erasure, roles
from ava_engine.runtime.protection.events import StatusChanged
from ava_engine.runtime.protection.status import PauseKind, SystemLockState
from ava_engine.values import Gap, State
from rig import Rig, quicken
from samples import PASSWORD, PIN


@pytest.fixture
def rig(tmp_path, monkeypatch):
    quicken(monkeypatch)
    made = Rig(tmp_path / "home")
    made.protect()
    yield made
    made.controller.close()


def test_a_change_by_the_command_line_is_followed_within_two_seconds(rig):
    assert rig.pipeline.allowed == ["Zoe", "Gus"]
    for change, allowed in (
        (lambda access: roles.trust(access, rig.people["Gus"], False), ["Zoe"]),
        (lambda access: roles.trust(access, rig.people["Abe"], True), ["Zoe", "Abe"]),
        (lambda access: erasure.erase(access, rig.people["Abe"].id), ["Zoe"]),
        (lambda access: access.change_settings(preset="strict"), ["Zoe"]),
    ):
        change(rig.elsewhere())
        rig.wait(2)
        assert rig.status.is_protecting and rig.pipeline.allowed == allowed
    assert rig.pipeline.policy == PRESETS["strict"] and not rig.notices


def test_a_change_of_looks_needs_no_pin_and_keeps_the_pipeline(rig, ava):
    listener = rig.listener
    assert ava("settings", "theme", "dark")[0] == 0
    rig.wait(2)
    assert rig.controller.stored.settings.theme == "dark" and rig.listener is listener and not rig.notices


def test_nobody_stands_in_for_an_owner_whose_profile_is_damaged(rig):
    rig.controller.close()
    (rig.folder / rig.people["Zoe"].folder / "profile.ava").write_bytes(b"")
    rig.restart()
    assert rig.status.state == "locked" and "owner's profile is damaged" in rig.status.reason
    access = rig.controller.prove(PIN)
    assert rig.status.state == "fault" and rig.controller.stored.owner is None and not rig.listener
    with pytest.raises(Refused, match="whose voice"):
        rig.controller.start(access)


def test_a_damaged_voice_locks_once_and_then_the_pin_can_stop_protection(rig):
    (rig.folder / rig.people["Zoe"].file("voice")).write_bytes(b"AVA")
    rig.wait(2)
    assert rig.status.state == "locked"
    rig.controller.prove(PIN)
    rig.wait(200)
    assert rig.status.state == "fault" and "voice.ava is damaged" in rig.status.reason
    rig.controller.stop(rig.controller.prove(PIN))
    assert rig.status.state == "off"


def test_a_fault_that_was_mended_locks_again_when_it_returns(rig):
    for _ in range(2):
        rig.listener.end(Refused("It broke."))
        assert rig.status.state == "locked"
        rig.controller.prove(PIN)
        rig.wait(61)
        rig.hear(State.OWNER)


@pytest.mark.parametrize("state", [State.COVERED, State.LOCKED])
def test_a_restart_locks_before_the_password_is_given_and_the_password_does_not_unlock(rig, state):
    rig.hear(state)
    rig.restart(opens=False)
    assert rig.status.state == "locked"
    with pytest.raises(Refused):
        rig.controller.start_over()
    rig.controller.open(PASSWORD)
    assert rig.status.state == "locked"
    rig.controller.prove(PIN)
    rig.restart()
    assert rig.status.state == "starting"


def test_editing_the_lock_out_of_the_settings_does_not_outlast_the_opening_of_the_store(rig):
    rig.hear(State.LOCKED)
    rig.controller.close()
    (rig.folder / "settings.json").write_text('{"format": 1}')
    rig.restart()
    assert rig.status.state == "locked" and rig.status.is_on


def test_a_forgotten_password_can_start_over(rig):
    rig.restart(opens=False)
    rig.controller.start_over()
    assert rig.status.state == "off" and not rig.controller.workspace.home.names("**/*.ava")
    rig.controller.open("a new password")
    assert rig.controller.stored.profiles == [] and rig.controller.access_without_asking()


@pytest.mark.parametrize(
    ("deleted", "restarts"), [(["pin.ava"], False), (["pin.ava"], True), (["pin.ava", "pin-spare.ava"], False)]
)
def test_deleting_the_pin_lets_no_other_digits_in(rig, deleted, restarts):
    rig.hear(State.LOCKED)
    for name in deleted:
        (rig.folder / name).unlink()
    if restarts:
        rig.restart()
    with pytest.raises(Refused, match="wrong"):
        rig.controller.prove("1")
    assert rig.status.state == "locked" and rig.controller.access_without_asking() is None
    rig.controller.prove(PIN)
    rig.wait(2)
    assert rig.status.is_protecting and "pin.ava was changed" in rig.notices[0]


@pytest.mark.parametrize("edit", [{"protecting": False}, {"preset": "relaxed"}, {"owner": f"{2:016}"}, {"what": 1}])
def test_an_edit_of_the_settings_file_is_undone_and_told(rig, edit):
    path, listener = rig.folder / "settings.json", rig.listener
    before = path.read_text()
    path.write_text(json.dumps(json.loads(before) | edit))
    rig.wait(2)
    assert rig.listener is listener and path.read_text() == before
    assert rig.notices == ["settings.json was changed without the PIN, so AVA has put it back."]


def test_the_system_lock_is_the_default_and_its_login_unlocks(rig):
    rig.devices.locker.obeys = True
    rig.hear(State.LOCKED)
    rig.wait(5)
    assert rig.status.system_lock is SystemLockState.CONFIRMED
    rig.devices.locker.locked = False
    rig.wait(2)
    assert rig.status.is_protecting and rig.controller.access_of_unlock()
    assert [event.action for event in rig.controller.workspace.lock_history()] == ["System lock"]


def test_a_lock_state_that_cannot_be_read_is_no_login(rig):
    locker = rig.devices.locker
    locker.obeys = True
    rig.hear(State.LOCKED)
    rig.wait(1)
    locker.is_readable = False
    rig.wait(2)
    locker.is_readable, locker.locked = True, False
    rig.wait(2)
    assert rig.status.state == "locked" and rig.status.system_lock is SystemLockState.UNCONFIRMED


@pytest.mark.parametrize("obeys", [True, False])
def test_the_test_of_the_system_lock_decides_whether_it_is_used(rig, obeys):
    rig.devices.locker.obeys = obeys
    assert rig.controller.test_system_lock(rig.controller.prove(PIN)) == obeys
    assert rig.controller.stored.settings.tries_system_lock == obeys


def test_the_pin_counts_for_a_minute_and_not_past_a_cover(rig):
    for spoil in (lambda: rig.wait(61), lambda: (rig.hear(State.COVERED), rig.hear(State.OWNER))):
        access = rig.controller.prove(PIN)
        spoil()
        with pytest.raises(Refused, match="needs the PIN"):
            rig.controller.stop(access)
    rig.controller.stop(rig.controller.prove(PIN))
    assert rig.controller.access_without_asking() is None
    rig.controller.prove(PIN)
    rig.wait(119)
    assert rig.controller.access_without_asking()
    rig.wait(2)
    assert rig.controller.access_without_asking() is None


def test_the_pin_stops_protection_on_a_full_disk(rig, monkeypatch):
    def full(path, data):
        raise BadInput("No space left on device.")

    monkeypatch.setattr("ava_engine.store.home.write_atomically", full)
    rig.hear(State.LOCKED)
    rig.wait(1)
    with pytest.raises(BadInput):
        rig.controller.stop(rig.controller.prove(PIN))
    rig.wait(2)
    assert rig.status.state == "off"


def test_the_pin_lifts_a_cover_and_keeps_the_pipeline(rig):
    pipeline = rig.pipeline
    rig.hear(State.COVERED)
    assert rig.status.hides_screens and rig.status.left_s == 10
    rig.controller.prove(PIN)
    rig.wait(2)
    assert rig.status.state == "listening" and rig.pipeline is pipeline


@pytest.mark.parametrize("mishap", ["fault", "crash", "hang", "new settings", "hold"])
def test_whatever_cuts_a_cover_short_locks(rig, mishap):
    access = rig.controller.prove(PIN)
    rig.hear(State.COVERED)
    {
        "fault": lambda: rig.push(Gap(1600, Microphone.MUTED)),
        "crash": lambda: rig.listener.end(Refused("It broke.")),
        "hang": lambda: rig.wait(10, hearing=False),
        "new settings": lambda: rig.elsewhere().change_settings(preset="relaxed"),
        "hold": lambda: rig.controller.hold(access),
    }[mishap]()
    rig.wait(2, hearing=mishap != "hang")
    assert rig.status.state == "locked"


def test_a_pipeline_that_hangs_does_not_pass_for_protection(rig):
    rig.wait(4, hearing=False)
    assert not rig.status.is_protecting
    rig.wait(60, hearing=False)
    assert rig.status.state == "locked"


def test_doubted_speech_is_held_only_for_the_minute_after_the_pin(rig, monkeypatch):
    learned = []
    monkeypatch.setattr("ava_engine.runtime.people.learning.that_was_me", lambda *given: learned.append(given))
    rig.hear(State.COVERED)
    rig.hear(State.OWNER)
    assert not rig.status.can_learn
    rig.hear(State.LOCKED)
    rig.controller.prove(PIN)
    rig.wait(61)
    assert not rig.status.can_learn
    rig.hear(State.LOCKED)
    rig.controller.that_was_me(rig.controller.prove(PIN))
    assert [(given[1].name, given[3]) for given in learned] == [("Zoe", "Built-in")] and not rig.status.can_learn


@pytest.mark.parametrize(("wall_s", "steady_s"), [(901, 0), (-86400, 901)], ids=["asleep", "clock set back"])
def test_a_pause_ends_by_either_clock(rig, wall_s, steady_s):
    rig.controller.pause(rig.controller.prove(PIN), 900)
    rig.wait(10)
    assert rig.status.left_s == 890 and not rig.listener
    rig.clock.wall += wall_s
    rig.clock.steady += steady_s
    rig.wait(2)
    assert rig.status.is_protecting


def test_a_mute_can_be_paused_until_it_ends_by_an_owner_who_has_just_spoken(rig):
    muted = Gap(1600, Microphone.MUTED)
    rig.hear(State.OWNER)
    rig.push(muted)
    rig.controller.pause(None, 3600, PauseKind.MUTE)
    for _ in range(100):
        rig.push(muted)
        rig.wait(1, hearing=False)
    assert rig.status.pause is PauseKind.MUTE
    rig.wait(2)
    assert rig.status.is_protecting


@pytest.mark.parametrize("spoiler", ["silence", "another voice", "a trusted voice only", "strict", "no problem"])
def test_otherwise_a_pause_for_a_call_needs_the_pin(rig, spoiler):
    rig.devices.playback_problem = "" if spoiler == "no problem" else "There is no loopback."
    rig.elsewhere().change_settings(preset="strict" if spoiler == "strict" else "relaxed")
    rig.wait(2)
    rig.hear(State.OWNER, "Gus" if spoiler == "a trusted voice only" else "Zoe")
    if spoiler == "another voice":
        rig.hear(State.SUSPECT)
    rig.wait(61 if spoiler == "silence" else 1)
    with pytest.raises(Refused, match="needs the PIN"):
        rig.controller.pause(None, 3600, PauseKind.CALL)


@pytest.mark.parametrize("cause", ["display", "lock"])
def test_the_microphone_is_released_while_nobody_can_use_the_device_and_waking_does_not_lock(rig, cause):
    devices = rig.devices
    devices.is_display_off, devices.locker.locked = cause == "display", cause == "lock"
    rig.wait(6)
    assert rig.status.state == "asleep" and not rig.listener
    rig.clock.wall += 8 * 3600
    rig.clock.steady += 8 * 3600
    rig.wait(100)
    devices.is_display_off = devices.locker.locked = False
    rig.wait(2)
    assert rig.status.is_protecting and not rig.controller.workspace.lock_history()
    assert rig.controller.access_of_unlock() is None


@pytest.mark.parametrize("why", ["a cover", "a silence limit", "an unreadable lock"])
def test_the_microphone_stays_open_where_resting_would_weaken_protection(rig, why):
    rig.elsewhere().change_settings(silence_limit_s=900 * (why == "a silence limit"))
    rig.wait(2)
    rig.hear(State.COVERED if why == "a cover" else State.LISTENING)
    rig.devices.locker.locked = True
    rig.devices.locker.is_readable = why != "an unreadable lock"
    rig.wait(6)
    assert rig.status.is_protecting


def test_a_due_check_in_is_offered_once_a_day_and_at_once_after_the_pin(rig, monkeypatch):
    monkeypatch.setattr("ava_engine.runtime.people.enrolling.is_check_in_due", lambda *_: True)
    rig.wait(130)
    assert rig.status.is_check_in_due and [offer.access for offer in rig.offers] == [None]
    proofs = []
    for _ in range(2):
        rig.hear(State.LOCKED)
        proofs.append(rig.controller.prove(PIN))
        rig.wait(3)
    rig.clock.wall += 86400
    rig.wait(3)
    assert [offer.access for offer in rig.offers] == [None, proofs[0], None]


def test_a_check_in_that_the_owner_began_and_skipped_does_not_open_again(rig, monkeypatch):
    monkeypatch.setattr("ava_engine.runtime.people.enrolling.is_check_in_due", lambda *_: True)
    rig.wait(62)
    rig.controller.hold_for_check_in(rig.controller.prove(PIN))
    rig.controller.release()
    rig.wait(5)
    assert rig.status.is_check_in_due and [offer.access for offer in rig.offers] == [None]


def test_the_check_in_is_offered_on_a_headset_that_gates_its_silence(rig, monkeypatch):
    monkeypatch.setattr("ava_engine.runtime.people.enrolling.is_check_in_due", lambda *_: True)
    rig.clock.steady += 60
    rig.hear(State.DEAF)
    rig.wait(2, hearing=False)
    assert rig.status.state == "deaf" and len(rig.offers) == 1


def test_the_day_is_kept_with_its_reasons_and_without_the_time_asleep(rig):
    rig.wait(5)
    rig.clock.wall += 3600
    rig.wait(4)
    rig.hear(State.COVERED)
    rig.hear(State.LOCKED)
    rig.wait(3)
    rig.restart()
    assert [(span.kind, span.end - span.start, span.reason) for span in rig.controller.day[:4]] == [
        ("protecting", 5, ""),
        ("protecting", 3, ""),
        ("covered", 0, "Someone else."),
        ("locked", 3, "Someone else."),
    ]


def test_every_subscriber_hears_every_change(rig):
    first, second = [], []
    for heard in (first, second):
        rig.controller.events.subscribe(StatusChanged, lambda event, heard=heard: heard.append(event.status.state))
    for state in (State.OWNER, State.SUSPECT, State.COVERED):
        rig.hear(state)
    rig.controller.tick()
    assert first == second == ["owner", "suspect", "covered"]


def test_ava_status_tells_what_the_app_does_without_the_password(rig, ava, monkeypatch):
    monkeypatch.delenv("AVA_PASSWORD")
    assert ava("status") == (0, "Protecting: listening.\n", "")
    rig.controller.pause(rig.controller.prove(PIN), 900)
    rig.wait(1)
    found = json.loads(ava("status", "--json")[1])
    assert (found["running"], found["protecting"], found["state"]) == (True, False, "paused")
    assert 890 < found["seconds_left"] <= 900
    later = time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert "does not respond" in ava("status")[1]
    left_over = (rig.folder / "status.json").read_bytes()
    rig.controller.close()
    (rig.folder / "status.json").write_bytes(left_over)
    assert ava("status")[1] == "AVA is not running.\n"
