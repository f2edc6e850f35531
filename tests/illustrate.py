"""Makes the pictures of enrolling and presenting, and the README's animation, from the app with synthetic voices.

python tests/illustrate.py [FOLDER]
"""

import os
import queue
import sys
import tempfile
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"

import av
import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from ava_engine.devices.sources import Microphone
from ava_engine.enrollment.takes import Consent, Take
from ava_engine.runtime import demo
from ava_engine.runtime.people import enrolling, roles
from ava_engine.runtime.people.guided import GuidedEnrollment
from ava_engine.runtime.workspace import Workspace
from ava_engine.values import RATE_HZ, AudioBlock
from avagui import theme
from avagui.stage.window import Stage
from avagui.widgets import microphones
from driver import close_everything, open_window, pause, press, see, until, visible
from enrolling import consent, pass_the_microphone_check, say_takes, spoken
from samples import PASSWORD, clip, seconds

FRAMES_A_S = 8
FRAME_SIZE = (960, 540)
LAST_FRAME_S = 3
QUALITY = 45


class SteppedSound:
    """A source that moves only when told to, so that the pictures do not depend on this machine's speed."""

    name = "Synthetic voices"
    is_displayed = True

    def __init__(self):
        self._blocks = queue.Queue()

    def blocks(self, stop):
        while not stop.is_set():
            try:
                samples = self._blocks.get(timeout=0.02)
            except queue.Empty:
                continue
            try:
                yield AudioBlock(samples, RATE_HZ)
            finally:
                self._blocks.task_done()

    def play(self, samples):
        self._blocks.put(samples)
        until(lambda: not self._blocks.unfinished_tasks)
        pause(0.05)


def save(window, path):
    pause(0.3)
    window.grab().save(str(path))


def picture_the_wizard(workspace, sound, folder):
    window = open_window(workspace)
    window.resize(1120, 720)
    press("Enroll my voice")
    consent(demo.OWNER_NAME)
    step = pass_the_microphone_check()
    say_takes(step, up_to=2)
    for piece in np.array_split(seconds(spoken(demo.OWNER, step.script[2]), 0, 3), 30):
        sound.play(piece)
    save(window, folder / "wizard.png")
    close_everything()


def picture_the_profiles(workspace, folder):
    access = workspace.access()
    enrollment = GuidedEnrollment.begin(access, demo.OWNER_NAME, Consent.now())
    for place, prompt in enumerate(enrollment.script):
        enrollment.record(place, spoken(demo.OWNER, prompt), "Built-in microphone")
    owner = enrollment.finish()
    for microphone in ("Built-in microphone", "Headset"):
        enrolling.check_in(access, owner, seconds(clip(demo.OWNER, "talk"), 0, 6), microphone)
    reading = Take.of(seconds(clip(demo.INTRUDER, "enroll"), 0, 15), "reading")
    roles.trust(access, enrolling.enroll(access, "Synthetic voice B", [reading], Consent.now()), trusted=True)
    window = open_window(workspace)
    window.resize(1120, 760)
    window.show_page("Profiles")
    see("Headset")
    save(window, folder / "profiles.png")
    close_everything()


def pixels(window):
    image = window.grab().toImage().convertToFormat(QImage.Format.Format_RGB888)
    rows = np.array(image.constBits()).reshape(image.height(), image.bytesPerLine())
    return rows[:, : 3 * image.width()].reshape(image.height(), image.width(), 3).copy()


def film_the_stage(workspace, sound, folder):
    owner = seconds(clip(demo.OWNER, "talk"), 0, demo.TAKEOVER_S)
    speech = np.concatenate([owner, clip(demo.INTRUDER, "talk")])
    demo.handover = lambda: sound
    open_window(workspace).take_the_stage()
    (stage,) = visible(Stage)
    theme.apply("dark")
    stage.showNormal()
    stage.resize(1280, 720)
    press("V Samples")
    see("Synthetic sample voices", within_s=120)
    frames = []
    for piece in np.array_split(speech, len(speech) * FRAMES_A_S // RATE_HZ):
        if stage.live.is_running:
            sound.play(piece)
            frames.append(av.VideoFrame.from_ndarray(pixels(stage)).reformat(*FRAME_SIZE, interpolation="LANCZOS"))
    assert stage.live.story.time_of("lock"), "the stage did not lock"
    save(stage, folder / "stage.png")
    write_animation([*frames, *[frames[-1]] * LAST_FRAME_S * FRAMES_A_S], folder / "takeover.webp")
    close_everything()


def write_animation(frames, path):
    with av.open(str(path), "w", options={"loop": "0"}) as file:
        stream = file.add_stream("libwebp_anim", rate=FRAMES_A_S, options={"quality": str(QUALITY)})
        stream.cctx.width, stream.cctx.height = FRAME_SIZE
        stream.cctx.pix_fmt = "bgra"
        for number, frame in enumerate(frames):
            timed = frame.reformat(format="bgra")
            timed.pts = number
            file.mux(stream.encode(timed))
        file.mux(stream.encode())


def main(folder):
    application = QApplication([])
    sound = SteppedSound()
    Microphone.blocks = lambda self, stop: sound.blocks(stop)
    microphones.microphones = list
    with tempfile.TemporaryDirectory() as homes:
        picture_the_wizard(Workspace(Path(homes, "wizard"), PASSWORD), sound, folder)
        picture_the_profiles(Workspace(Path(homes, "profiles"), PASSWORD), folder)
        film_the_stage(Workspace(Path(homes, "stage"), PASSWORD), SteppedSound(), folder)
    application.quit()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent / "docs" / "images")
