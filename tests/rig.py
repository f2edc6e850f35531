"""The controller on a real store, with no Qt, threads or sound: a test sets the clock and says what was heard."""

import hashlib
from dataclasses import dataclass

import numpy as np

from ava_engine.devices.screen_lock import lock_screen
from ava_engine.enrollment.takes import Consent
from ava_engine.pipeline import Decision
from ava_engine.policy import Status
from ava_engine.runtime.protection.clock import Clock
from ava_engine.runtime.protection.controller import Controller
from ava_engine.runtime.protection.events import CheckInDue, Notice
from ava_engine.runtime.workspace import Workspace
from ava_engine.store.profiles import Profile
from ava_engine.values import AudioBlock, Gap, State
from samples import PASSWORD, PIN


class SetClock(Clock):
    def __init__(self):
        self.wall = 1_800_000_000.0
        self.steady = 0.0

    def wall_s(self):
        return self.wall

    def steady_s(self):
        return self.steady


class FakeLocker:
    def __init__(self):
        self.obeys = False
        self.is_readable = True
        self.locked = False

    def request(self):
        if not self.obeys:
            raise OSError("no such service")
        self.locked = True

    def is_locked(self):
        if not self.is_readable:
            raise OSError("no answer")
        return self.locked


@dataclass
class FakeMicrophone:
    name: str = "Built-in"
    is_displayed: bool = True
    playback_problem: str = ""


class FakeDevices:
    def __init__(self):
        self.clock = SetClock()
        self.locker = FakeLocker()
        self.is_display_off = False
        self.playback_problem = ""
        self.listeners = []
        self.disk = []
        self.system = []

    def open_microphone(self, settings):
        return FakeMicrophone(playback_problem=self.playback_problem)

    def listen(self, listener):
        self.listeners.append(listener)

    def lockers(self):
        return [self.locker]

    def is_display_asleep(self):
        return self.is_display_off

    def lock_system(self):
        return lock_screen(self.lockers())

    def on_disk_queue(self, task):
        self.disk.append(task)

    def on_system_queue(self, task):
        self.system.append(task)

    def work_off(self):
        while queue := self.disk or self.system:
            queue.pop(0)()

    def close(self):
        self.system.clear()
        self.work_off()


@dataclass(frozen=True)
class TinyVoice:
    speech_s: float = 60.0


@dataclass(frozen=True)
class Said(AudioBlock):
    state: State = State.LISTENING
    speaker: str = ""


class ScriptedPipeline:
    """Decides as it is told. Like a tracker, it stays covered until an allowed voice speaks, and locked for good."""

    is_checked_in = False

    def __init__(self, workspace, owner, microphone):
        trusted = [one for one in workspace.profiles.scan()[0] if one.trusted and one.id != owner.id]
        for profile in (owner, *trusted):
            workspace.open().require(workspace.profiles.reread(profile).file("voice"), TinyVoice)
        self.allowed = [one.name for one in (owner, *trusted)]
        self.policy = workspace.settings.policy()
        self.state = State.LISTENING

    def push(self, item):
        is_gap = isinstance(item, Gap)
        told = State.DEAF if is_gap else item.state
        if self.state is State.COVERED and told not in (State.OWNER, State.LOCKED):
            told = State.LOCKED if is_gap else State.COVERED
        if self.state is not State.LOCKED:
            self.state = told
        reason = item.reason if is_gap else "Someone else." * (self.state in (State.COVERED, State.LOCKED))
        status = Status(self.state, deaf_s=float(is_gap), reason=reason, cover_left_s=10)
        return [Decision(0, self.allowed[0], status, 0.0, None if is_gap else 0.0, "" if is_gap else item.speaker)]

    def doubted_speech(self):
        return np.ones((3, 4))

    def reset_trackers(self):
        self.state = State.LISTENING


def quicken(monkeypatch):
    """Takes the deliberate slowness out of the store, and the models out of the pipeline."""
    for module in ("pin", "vault"):
        monkeypatch.setattr(
            f"ava_engine.store.{module}.derive", lambda secret, salt: hashlib.sha256(secret.encode() + salt).digest()
        )
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    monkeypatch.setattr("ava_engine.runtime.protection.session.guard_pipeline", ScriptedPipeline)
    monkeypatch.setattr("ava_engine.runtime.people.enrolling.is_check_in_due", lambda *_: False)


class Rig:
    """Zoe enrolled first, and so is the owner. Gus is trusted, and Abe is not."""

    def __init__(self, folder):
        self.folder = folder
        self.devices = FakeDevices()
        self.clock = self.devices.clock
        self.people = {}
        access = Workspace(folder, PASSWORD).access()
        for order, name in enumerate(("Zoe", "Gus", "Abe")):
            profile = Profile(f"{order:016}", name, Consent("Yes.", float(order)), trusted=name == "Gus")
            self.people[name] = access.workspace.profiles.commit(profile, (), TinyVoice())
        self.recovery_code = access.set_pin(PIN)
        self.controller = None
        self.restart()

    def restart(self, *, opens=True):
        if self.controller:
            self.controller.close()
        self.controller = Controller(Workspace(self.folder), self.devices)
        self.notices = []
        self.offers = []
        self.controller.events.subscribe(Notice, lambda notice: self.notices.append(notice.text))
        self.controller.events.subscribe(CheckInDue, self.offers.append)
        self.controller.begin()
        if opens:
            self.controller.open(PASSWORD)

    def elsewhere(self):
        """The PIN, given to the command line."""
        return Workspace(self.folder, PASSWORD).access(PIN)

    @property
    def status(self):
        return self.controller.status

    @property
    def listener(self):
        running = [one for one in self.devices.listeners if not one.stopped.is_set()]
        assert len(running) <= 1
        return running[0] if running else None

    @property
    def pipeline(self):
        return self.listener._pipeline._pipeline

    def push(self, item, listener=None):
        if listener := listener or self.listener:
            try:
                listener.push(item)
            except Exception as error:
                listener.end(error)

    def hear(self, state=State.LISTENING, speaker="Zoe", listener=None):
        self.push(Said(np.zeros(1), 16000, state=state, speaker=speaker), listener)

    def wait(self, seconds, *, hearing=True):
        for _ in range(seconds):
            self.clock.wall += 1
            self.clock.steady += 1
            if hearing:
                self.hear()
            self.controller.tick()
            self.devices.work_off()
        self.controller.tick()

    def protect(self):
        """Turns protection on, and lets the PIN go stale."""
        self.controller.start(self.controller.prove(PIN))
        self.clock.steady += 200
        self.wait(1)
        assert self.status.is_protecting
