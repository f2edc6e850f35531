"""The two ways to train the speaker network."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    steps: int
    rate: float
    centre_rate: float
    margin_ramp_steps: int
    placing_visits: int
    """A class's centre is the mean of its first windows, so that random centres do not undo trained weights."""


FROM_WHISPER = Recipe(steps=14_500, rate=1.5e-3, centre_rate=1e-2, margin_ramp_steps=1500, placing_visits=0)
FROM_SHIPPED = Recipe(steps=2_400, rate=5e-4, centre_rate=1.5e-3, margin_ramp_steps=400, placing_visits=4)
