import os
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from ava_engine.arrays import pack
from ava_engine.errors import BadInput, PasswordNeeded, Refused
from ava_engine.runtime.people import enrolling, erasure, transfer
from ava_engine.runtime.workspace import Workspace
from ava_engine.store.pin import Pin
from ava_engine.store.profiles import CheckIn
from samples import PASSWORD, PIN, clip, seconds


def test_nothing_in_the_home_is_readable(workspace):
    profile = workspace.profiles.named("Owner")
    enrolling.check_in(workspace.access(), profile, seconds(clip("ljspeech", "talk"), 0, 6))
    workspace.access().set_pin("73194628")
    stored = b"".join(bytes(path) + path.read_bytes() for path in workspace.home.folder.rglob("*") if path.is_file())
    secrets = (
        workspace.profiles.takes(profile)[0].pcm[20000:20008].tobytes(),
        workspace.profiles.voice(profile).prints[0, :4].tobytes(),
    )
    for plain in (*secrets, b"Owner", b"NUMPY", b"73194628", PASSWORD.encode(), workspace.open().key):
        assert plain not in stored


def test_the_wrong_password_or_none_is_refused(workspace):
    with pytest.raises(Refused, match="password is wrong"):
        Workspace(workspace.home.folder, "another password").open()
    with pytest.raises(PasswordNeeded):
        Workspace(workspace.home.folder).open()


def test_a_lost_key_file_is_not_silently_replaced(workspace):
    (workspace.home.folder / "key.json").unlink()
    with pytest.raises(BadInput, match=r"key\.json is missing"):
        workspace.open()


@pytest.mark.parametrize("harm", ["flip", "cut", "swap"])
def test_a_tampered_file_is_refused_by_name(workspace, harm):
    profile = workspace.profiles.named("Owner")
    data = (path := workspace.home.folder / profile.file("voice")).read_bytes()
    other = (workspace.home.folder / profile.file("takes")).read_bytes()
    path.write_bytes({"flip": data[:99] + bytes([data[99] ^ 1]) + data[100:], "cut": data[:10], "swap": other}[harm])
    with pytest.raises(BadInput, match=f"{path.name} is damaged"):
        workspace.profiles.voice(profile)


def test_five_wrong_pins_start_a_growing_delay_that_survives_a_restart(workspace):
    workspace.access().set_pin(PIN)
    now = [1000.0]

    def restarted():
        return Pin(workspace.open(), lambda: now[0])

    for expected_s in (0, 0, 0, 0, 30, 60, 120):
        now[0] += restarted().wait_s()
        with pytest.raises(Refused, match="wrong"):
            restarted().verify("0000")
        assert restarted().wait_s() == expected_s
    with pytest.raises(Refused, match="try again in 120 seconds"):
        restarted().verify(PIN)
    now[0] -= 900  # Setting the clock back neither ends the delay nor adds to it.
    assert restarted().wait_s() == 120
    now[0] += 120
    restarted().verify(PIN)
    assert restarted().wait_s() == 0


def test_the_recovery_code_resets_the_pin_once(workspace):
    code = workspace.access().set_pin(PIN)
    workspace.pin.reset(code.lower().replace("-", " "), "9999")
    workspace.access("9999")
    with pytest.raises(Refused):
        workspace.pin.reset(code, "1111")


def test_a_check_in_lapses_with_time_or_another_microphone(workspace, voice):
    store, profile = workspace.profiles, workspace.profiles.named("Owner")
    store.save_check_in(profile, today := CheckIn(voice, time.time(), "Built-in"))
    assert store.check_in(profile, "Built-in") and not store.check_in(profile, "Headset")
    store.save_check_in(profile, replace(today, at=time.time() - 12.1 * 3600))
    assert not store.check_in(profile, "Built-in")


def test_a_check_in_leaves_the_enrollment_as_it_was(workspace):
    store, profile = workspace.profiles, workspace.profiles.named("Owner")
    before = pack(store.voice(profile))
    enrolling.check_in(workspace.access(), profile, seconds(clip("ljspeech", "talk"), 0, 4))
    assert pack(store.voice(store.reread(profile))) == before != pack(store.check_in(profile).voice)


def test_a_profile_moves_under_a_password_and_erasing_leaves_nothing(workspace, tmp_path):
    access, profile, file = workspace.access(), workspace.profiles.named("Owner"), tmp_path / "owner.avaprofile"
    transfer.export_profile(access, profile, file, "for the journey")
    erasure.erase(access, profile.id)
    assert workspace.home.names("**/*.ava") == []
    with pytest.raises(Refused, match="password is wrong"):
        transfer.import_profile(access, file, "a guess")
    again = transfer.import_profile(access, file, "for the journey")
    assert (again.name, again.consent, again.speech_s) == (profile.name, profile.consent, profile.speech_s)
    assert len(workspace.phrases.all()) == 1


KILLER = """
import os, random, signal, time
from ava_engine.runtime.people import enrolling
from ava_engine.runtime.people import erasure
from ava_engine.runtime.workspace import Workspace
from ava_engine.store.draft import Draft
from ava_engine.store.vault import Vault
workspace = Workspace(password=os.environ["AVA_PASSWORD"])
store, generator, revisions = workspace.profiles, random.Random(0), set()
takes, voice = store.takes(store.named("Owner")), store.voice(store.named("Owner"))
key = workspace.open().key
for turn in range(100):
    if not (child := os.fork()):
        workspace = Workspace()  # A lock cannot be shared across a fork.
        workspace._vault = Vault(workspace.home, key)
        store = workspace.profiles
        while True:
            profile = store.named("Owner")
            if turn % 10 == 0:
                enrolling.enroll(workspace.access(), "Owner", takes, profile.consent, replacing=profile)
            store.commit(store.named("Owner"), takes, voice)
            workspace.drafts.save(Draft("New", profile.consent, 0))
            workspace.drafts.save_take(turn % 3, takes[1])
    time.sleep(generator.uniform(0, 1.5 if turn % 10 == 0 else 0.06))
    os.kill(child, signal.SIGKILL)
    os.wait()
    (profile,) = store.all()
    assert (store.takes(profile)[0].pcm == takes[0].pcm).all() and store.voice(profile).speech_s
    workspace.drafts.load()
    revisions.add(profile.revision)
print(len(revisions))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_hundred_kills_during_enrollment_training_and_saving_never_damage_a_profile(workspace):
    assert int(subprocess.run([sys.executable, "-c", KILLER], check=True, capture_output=True).stdout) > 5
