"""Options that several commands share."""

from argparse import ArgumentParser

from ava_engine.policy import PRESETS
from ava_engine.scoring.scorers import CHOICES, FUSED


def add_scoring(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scorer", choices=CHOICES, default=FUSED, help="default: fused, which weighs both of the others"
    )
    parser.add_argument("--preset", choices=list(PRESETS), help="the lock policy; default: as in the settings")
