"""Only words at the desk count: not coughs, laughs or birds, and not talk across the room."""

import numpy as np
import pytest

from ava_engine.frontend.analysis import analyse
from ava_engine.frontend.weighing import weights
from ava_engine.pipeline import Pipeline
from ava_engine.policy import PRESETS
from ava_engine.values import RATE_HZ, SetAside, State
from ava_training.detector.sounds import birdsong
from ava_training.detector.wordless import wordless_sound
from rooms import in_room, silence, talk
from samples import blocks, hiss

OWNER_S = 5


@pytest.fixture(scope="module")
def after_owner(models, voice):
    """The decisions on what follows the owner's speech."""

    def run(rest, *, preset="balanced", gain_db=0, owner=True):
        opening = in_room(talk("ljspeech", OWNER_S)) if owner else silence(OWNER_S)
        heard = np.concatenate([opening, rest]).astype(np.float32)
        heard += hiss(len(heard) / RATE_HZ + 1, 1e-3)[: len(heard)]
        heard[OWNER_S * RATE_HZ :] *= 10 ** (gain_db / 20)
        decisions = Pipeline(models, {"Owner": voice}, PRESETS[preset]).run(blocks(heard))
        return [one for one in decisions if one.time_s > OWNER_S]

    return run


def is_hidden(decisions):
    return any(one.status.state in (State.COVERED, State.LOCKED) for one in decisions)


def test_words_have_their_full_weight():
    found = analyse(in_room(talk("cori", 10)) + hiss(10, 1e-3))
    assert weights(found)[found.speech].mean() > 0.97


def test_a_strangers_coughs_and_laughs_and_birdsong_are_set_aside(after_owner):
    random = np.random.default_rng(0)
    sounds = [wordless_sound(random, talk("john", 2, start_s=at)) for at in range(6)]
    sounds += [birdsong(random, RATE_HZ) for _ in range(4)]
    decisions = after_owner(in_room(np.concatenate([0.04 * one / one.std() for one in sounds])))
    assert not is_hidden(decisions)
    assert np.mean([one.set_aside is SetAside.NOT_SPEECH for one in decisions]) > 0.7


def test_talk_across_the_room_counts_only_under_strict_or_before_the_owner_is_heard(after_owner):
    far = in_room(talk("john", 6, db=-18), wet=2)
    decisions = after_owner(far)
    assert not is_hidden(decisions)
    assert np.mean([one.set_aside is SetAside.FAR for one in decisions]) > 0.6
    assert is_hidden(after_owner(far, preset="strict"))
    assert is_hidden(after_owner(far, owner=False))


@pytest.mark.parametrize(("voice_db", "gain_db"), [(-8, 0), (0, -20), (-8, 12)])
def test_a_quiet_stranger_or_a_moved_slider_does_not_pass_for_distance(after_owner, voice_db, gain_db):
    assert is_hidden(after_owner(in_room(talk("john", 5, db=voice_db)), gain_db=gain_db))


def test_a_stranger_who_steps_up_from_a_distant_conversation_counts_at_once(after_owner):
    decisions = after_owner(np.concatenate([in_room(talk("cori", 5, db=-18), wet=2), in_room(talk("john", 4))]))
    assert not is_hidden(decisions[:50]) and is_hidden(decisions)
