import numpy as np
from PySide6.QtGui import QColor

from ava_engine.pipeline import Decision
from ava_engine.policy import Status
from ava_engine.values import SetAside
from avagui import theme
from avagui.widgets.legend import Placeholder, set_aside_colours
from avagui.widgets.plots import spectrogram_shades
from avagui.widgets.timeline import Timeline


def test_the_strip_shows_why_a_sound_was_set_aside(qtbot):
    theme.apply("light")
    timeline = Timeline()
    qtbot.addWidget(timeline)
    timeline.resize(600, 400)
    timeline.show()
    placeholder = timeline.findChild(Placeholder)
    for why in (SetAside.SPEAKERS, SetAside.FAR):
        timeline.clear()
        assert placeholder.isVisible()
        timeline.follow([Decision(1600 * step, "", Status(), 0.0, set_aside=why) for step in range(1, 100)])
        assert not placeholder.isVisible()
        image = timeline.canvas.grab().toImage()
        column = {image.pixelColor(image.width() // 2, y).name() for y in range(image.height())}
        shown = {reason for reason, colour in set_aside_colours().items() if colour in column}
        assert shown - {SetAside.NOT_SPEECH} == {why}  # Its grey is also the threshold's.


def test_louder_sound_stands_ever_further_from_the_background(qtbot):
    for name, sign in (("dark", 1), ("light", -1)):
        theme.apply(name)
        table = spectrogram_shades()
        assert QColor(*table[0].tolist()).name() == theme.current.colours.window
        assert (sign * np.diff(table[::16] @ [0.2126, 0.7152, 0.0722]) > 0).all()
