"""Drives the controller through random events, faults, tampering, restarts and jumps of the clock."""

import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from ava_engine.devices.sources import Microphone
from ava_engine.errors import Refused
from ava_engine.policy import PRESETS
from ava_engine.runtime.people import roles
from ava_engine.runtime.protection.status import PauseKind, ProtectionState, SystemLockState
from ava_engine.runtime.workspace import Access
from ava_engine.values import Gap, State
from rig import Rig, quicken
from samples import PASSWORD, PIN


class Day(RuleBasedStateMachine):
    """Keeps its own account of what the holder of the PIN has asked for, and holds the controller to it."""

    seen = set()  # noqa: RUF012 - shared by all runs on purpose

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.rig = Rig(Path(self.folder.name))
        self.rig.devices.locker.obeys = True
        self.rig.protect()
        self.is_on = True
        self.is_locked = False
        self.is_covered = False
        self.has_logged_in = False
        self.preset = "balanced"
        self.trusts_gus = True
        self.holds = 0
        self.proofs = []
        self.originals = {}

    def teardown(self):
        self.rig.controller.close()
        self.folder.cleanup()

    def is_open(self):
        return self.rig.controller.workspace.is_open

    def give_pin(self):
        self.rig.clock.steady += 0.01
        access = self.rig.controller.prove(PIN)
        self.proofs.append((access, self.rig.clock.steady))
        self.is_locked = self.is_covered = False
        assert not self.rig.status.hides_screens
        return access

    def hear(self, state):
        if state is State.OWNER:
            self.is_covered = False
        self.rig.hear(state)
        self.protection_shows_only_with_a_pipeline_for_the_right_people()
        self.only_the_pin_or_a_confirmed_login_ends_a_lock()

    @rule()
    def the_owner_speaks(self):
        self.hear(State.OWNER)

    @rule()
    def a_stranger_raises_the_cover(self):
        self.hear(State.SUSPECT)
        self.hear(State.COVERED)

    @rule()
    def the_pipeline_is_replaced_under_a_cover(self):
        self.hear(State.COVERED)
        self.the_command_line_changes_something(self.preset, not self.trusts_gus)

    @rule()
    def the_tracker_locks(self):
        self.hear(State.LOCKED)

    @rule(state=st.sampled_from([State.OWNER, State.LOCKED]))
    def a_stopped_listener_reports_late(self, state):
        before = self.rig.status.state
        for listener in [one for one in self.rig.devices.listeners if one.stopped.is_set()][-1:]:
            self.rig.hear(state, listener=listener)
        assert self.rig.status.state is before or before in (ProtectionState.PAUSED, ProtectionState.FAULT)

    @rule(reason=st.sampled_from([Microphone.MUTED, "Unplugged."]))
    def the_microphone_fails(self, reason):
        self.rig.push(Gap(1600, reason))

    @precondition(lambda self: self.rig.listener)
    @rule()
    def the_pipeline_crashes(self):
        self.rig.listener.end(Refused("It broke."))
        assert not self.rig.status.is_protecting

    @rule(seconds=st.sampled_from([1, 5]), hearing=st.booleans())
    def time_passes(self, seconds, hearing):
        self.rig.wait(seconds, hearing=hearing)

    @rule(wall_s=st.sampled_from([-86400, 0, 7200]), steady_s=st.sampled_from([0, 100, 7200]))
    def the_clock_jumps(self, wall_s, steady_s):
        self.rig.clock.wall += wall_s
        self.rig.clock.steady += steady_s
        self.rig.controller.tick()
        if steady_s == 7200:
            assert self.rig.status.pause in (None, PauseKind.HOLD)

    @rule(opens=st.booleans())
    def restart(self, opens):
        self.rig.wait(2)
        was_hidden = self.rig.status.hides_screens
        self.rig.restart(opens=opens)
        self.holds = 0
        assert self.rig.status.state is ProtectionState.LOCKED or not was_hidden

    @precondition(lambda self: not self.is_open())
    @rule()
    def give_the_password(self):
        self.rig.controller.open(PASSWORD)

    @precondition(is_open)
    @rule(then=st.sampled_from(["nothing", "start", "start", "pause", "mute", "hold"]))
    def give_the_pin(self, then):
        controller = self.rig.controller
        access = self.give_pin()
        if then == "start":
            with suppress(Refused):  # The owner's profile is damaged.
                controller.start(access)
                self.is_on = True
        elif then == "hold":
            controller.hold(access)
            self.holds += 1
        elif then != "nothing":
            controller.pause(access, 900, PauseKind.MUTE if then == "mute" else PauseKind.TIMED)

    @precondition(is_open)
    @rule(starts_again=st.booleans())
    def the_pin_always_stops_it(self, starts_again):
        access = self.give_pin()
        self.rig.controller.stop(access)
        self.is_on = False
        self.rig.wait(2)
        assert self.rig.status.state is ProtectionState.OFF and self.rig.listener is None
        if starts_again:
            self.give_the_pin("start")

    @rule()
    def resume(self):
        for _ in range(self.holds):
            self.rig.controller.release()
        self.holds = 0
        self.rig.controller.resume()

    @precondition(is_open)
    @rule()
    def a_stranger_tries_everything(self):
        controller = self.rig.controller
        with pytest.raises(Refused):
            controller.prove("0000")
        self.rig.elsewhere()  # Clears the count of wrong tries, without proving anything to this controller.
        stale = [access for access, at_s in self.proofs if self.rig.clock.steady - at_s > 60]
        for access in (Access(controller.workspace), *stale[-1:]):
            for command in (controller.stop, lambda access: controller.pause(access, 900), controller.that_was_me):
                with pytest.raises(Refused, match="needs the PIN"):
                    command(access)
        assert not self.is_on or (controller.access_without_asking() is None and not controller.may_quit)

    @rule(obeys=st.booleans(), is_readable=st.booleans())
    def the_system_lock_changes(self, obeys, is_readable):
        self.rig.devices.locker.obeys = obeys
        self.rig.devices.locker.is_readable = is_readable

    @rule(is_off=st.booleans())
    def the_display_sleeps_or_wakes(self, is_off):
        self.rig.devices.is_display_off = is_off
        self.rig.wait(6)
        assert self.rig.status.state is not ProtectionState.ASLEEP or is_off or self.rig.devices.locker.locked

    @rule()
    def log_in(self):
        self.rig.wait(1)
        self.only_the_pin_or_a_confirmed_login_ends_a_lock()
        self.has_logged_in |= self.rig.devices.locker.locked
        self.rig.devices.locker.locked = False
        self.rig.wait(2)

    @rule(preset=st.sampled_from(list(PRESETS)), trusts_gus=st.booleans())
    def the_command_line_changes_something(self, preset, trusts_gus):
        access = self.rig.elsewhere()
        access.change_settings(preset=preset)
        roles.trust(access, self.rig.people["Gus"], trusts_gus)
        self.preset = preset
        self.trusts_gus = trusts_gus
        self.rig.wait(2)

    @precondition(lambda self: self.is_open() and self.is_on)
    @rule(name=st.sampled_from(["pin.ava", "pin-spare.ava", "settings.json", "protection.ava"]), deletes=st.booleans())
    def tamper(self, name, deletes):
        path = self.rig.folder / name
        if deletes:
            path.unlink()
        else:
            path.write_text('{"format": 1, "preset": "relaxed"}')
        self.rig.wait(2)

    @rule(part=st.sampled_from(["profile", "voice"]))
    def damage_or_mend_the_owners_files(self, part):
        owner = self.rig.people["Zoe"]
        path = self.rig.folder / (owner.file("voice") if part == "voice" else f"{owner.folder}/profile.ava")
        if path in self.originals:
            path.write_bytes(self.originals.pop(path))
        else:
            self.originals[path] = path.read_bytes()
            path.write_bytes(b"AVA")
        self.rig.wait(3)

    @invariant()
    def protection_shows_only_with_a_pipeline_for_the_right_people(self):
        status = self.rig.status
        self.seen.add(status.state)
        assert status.is_on == (self.is_on and self.is_open())
        if status.is_protecting:
            assert not self.originals and not self.holds
            assert self.rig.pipeline.allowed == ["Zoe", "Gus"][: 1 + self.trusts_gus]
            assert self.rig.pipeline.policy == PRESETS[self.preset]

    @invariant()
    def only_the_pin_or_a_confirmed_login_ends_a_lock(self):
        status = self.rig.status
        if self.is_locked and status.state is not ProtectionState.LOCKED:
            assert self.has_logged_in
            self.seen.add("login")
        elif self.is_covered:
            assert status.hides_screens or self.has_logged_in
        self.is_locked = status.state is ProtectionState.LOCKED
        self.is_covered = status.state is ProtectionState.COVERED
        self.has_logged_in &= self.is_locked and status.system_lock is SystemLockState.CONFIRMED
        assert not (self.is_locked and self.rig.listener)


def test_protection_fails_closed_and_the_pin_is_always_a_way_out(monkeypatch):
    quicken(monkeypatch)
    options = settings(
        max_examples=30, stateful_step_count=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(seed(13)(Day), settings=options)
    assert Day.seen >= {*ProtectionState, "login"}
