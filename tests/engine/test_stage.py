import numpy as np
import pytest
import soundfile

from ava_engine.errors import OtherVoice, Refused
from ava_engine.runtime.stage.cast import MOST_PEOPLE, Cast, Role
from ava_engine.runtime.stage.show import Moment, Show
from ava_engine.runtime.stage.story import Story, turns_in
from ava_engine.runtime.stage.voices import has_another_voice, voice_in_this_room, volunteer_voice
from ava_engine.runtime.workspace import Workspace
from ava_engine.values import RATE_HZ, AudioBlock, State
from samples import PASSWORD, SHARED, clip, hiss, needs_shared, seconds


@pytest.fixture(scope="module")
def volunteers(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("stage"), PASSWORD)
    return {name: volunteer_voice(workspace, seconds(clip(name, "enroll"), 0, 20)) for name in ("john", "cori")}


@pytest.fixture
def cast(voice, volunteers, empty_workspace):
    made = Cast()
    presenter = made.add("Presenter", voice, is_volunteer=False)
    presenter.voice = voice_in_this_room(empty_workspace, presenter, seconds(clip("ljspeech", "talk"), 19, 24))
    made.add("John", volunteers["john"])
    return made


def perform(show, *turns):
    """`turns` are (voice, seconds)."""
    samples = np.concatenate([seconds(clip(name, "talk"), 0, length_s) for name, length_s in turns])
    moments = [event for event in show.push(AudioBlock(samples, RATE_HZ)) if isinstance(event, Moment)]
    story = Story()
    for moment in moments:
        story.follow(moment.decision)
    return moments, story


def names_in(moments):
    return [turn.person and turn.person.name for turn in turns_in(moments) if turn.end_s - turn.start_s > 1]


def test_there_is_one_owner_and_everyone_keeps_their_own_name_and_colour(cast, voice):
    presenter, john = cast.people
    third = cast.add("Third", voice)
    assert [one.role for one in cast.people] == [Role.BYSTANDER, Role.OWNER, Role.STRANGER]
    cast.set_role(presenter, Role.OWNER)
    assert john.role is Role.STRANGER
    cast.set_role(third, Role.OWNER)
    assert presenter.role is Role.BYSTANDER and cast.owner is third
    with pytest.raises(Refused, match="already called"):
        cast.rename(third, " JOHN ")
    cast.remove(john)
    for number in range(MOST_PEOPLE - 2):
        cast.add(f"Volunteer {number}", voice)
    assert sorted(one.number for one in cast.people) == list(range(MOST_PEOPLE)) and third.number == 2
    with pytest.raises(Refused, match="holds 6"):
        cast.add("One too many", voice)


def test_a_bystander_raises_no_cover_and_lifts_none(empty_workspace, cast):
    moments, story = perform(Show(empty_workspace, cast), ("john", 5), ("ljspeech", 15), ("cori", 4), ("ljspeech", 11))
    assert names_in(moments) == ["John", "Presenter", None, "Presenter"]
    assert [mark.kind for mark in story.marks] == ["takeover", "cover", "lock"]
    assert max(one.decision.status.suspicion for one in moments if 7 < one.decision.time_s < 20) < 0.1
    assert story.time_of("takeover") == pytest.approx(20, abs=1)
    assert story.time_of("lock") - story.time_of("cover") == pytest.approx(10, abs=0.2)


def test_a_named_stranger_raises_the_cover_and_the_owner_lifts_it(empty_workspace, cast, volunteers):
    cast.add("Cori", volunteers["cori"])
    moments, story = perform(Show(empty_workspace, cast), ("john", 5), ("cori", 4), ("john", 6))
    assert names_in(moments) == ["John", "Cori", "John"]
    assert [mark.kind for mark in story.marks] == ["takeover", "cover", "lifted"]


def test_a_presenter_who_also_volunteers_is_the_owner_and_not_set_aside(empty_workspace, voice):
    cast = Cast()
    cast.add("Presenter", voice, is_volunteer=False)
    cast.add("Volunteer", volunteer_voice(empty_workspace, seconds(clip("ljspeech", "enroll"), 0, 16)))
    moments, _ = perform(Show(empty_workspace, cast), ("ljspeech", 12))
    assert np.mean([moment.decision.llr is not None for moment in moments if moment.is_speech]) > 0.8


def test_strict_locks_at_once(empty_workspace, cast):
    empty_workspace.access().change_settings(preset="strict")
    show = Show(empty_workspace, cast)
    _, story = perform(show, ("john", 4), ("cori", 4))
    assert not show.has_cover and [mark.kind for mark in story.marks] == ["takeover", "lock"]


def test_the_meter_alone_never_hides_and_goes_on_scoring(empty_workspace, cast):
    moments, story = perform(Show(empty_workspace, cast, meter_only=True), ("john", 3), ("cori", 14), ("john", 4))
    assert not story.marks and {moment.decision.status.state for moment in moments} == {State.LISTENING}
    assert names_in(moments) == ["John", None, "John"]


def test_a_reading_with_another_voice_in_it_needs_the_presenter_to_insist(empty_workspace):
    own = clip("john", "enroll")
    mixed = np.concatenate([hiss(1), seconds(own, 0, 8), seconds(clip("cori", "talk"), 0, 3), seconds(own, 8, 16)])
    with pytest.raises(OtherVoice):
        volunteer_voice(empty_workspace, mixed)
    assert volunteer_voice(empty_workspace, mixed, insist=True).speech_s > 15


@needs_shared
def test_real_readers_alone_raise_no_warning(models):
    for path in sorted(SHARED.glob("speech/calibration/*/enroll.opus"))[:4]:
        assert not has_another_voice(models, soundfile.read(path, dtype="float32", frames=22 * RATE_HZ)[0])
