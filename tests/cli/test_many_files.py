"""Worker processes give what one process gives, in the same order."""

import multiprocessing

import pytest

from ava_engine.audio.decode import read_blocks
from ava_engine.errors import BadInput
from ava_engine.runtime import batches
from samples import clip, seconds, takeover, wav


@pytest.fixture
def with_workers(monkeypatch):
    def switch_on():
        monkeypatch.setattr(batches, "WORTH_A_PROCESS_S", 0)
        monkeypatch.setattr(batches, "CORES", 2)

    yield switch_on
    assert not multiprocessing.active_children()


def test_results_and_a_failure_come_in_order_however_far_a_worker_is_ahead(with_workers, monkeypatch, tmp_path):
    with_workers()
    monkeypatch.setattr(batches, "_MOST_WAITING", 5)
    counts = [300, 0, 2, 40, 1, 1, 1, 1, 70]
    with batches.workers_for(counts) as workers:
        assert list(workers.stream(range, counts)) == [number for count in counts for number in range(count)]
        blocks = workers.stream(read_blocks, [wav(tmp_path / "a.wav", takeover(1)), tmp_path / "missing.wav"])
        assert len([next(blocks), next(blocks)]) == 2
        with pytest.raises(BadInput, match="cannot be read"):
            next(blocks)


def test_scores_and_figures_are_the_same(workspace, ava, tmp_path, with_workers):
    wav(tmp_path / "enroll" / "Ann" / "a.wav", seconds(clip("ljspeech", "enroll"), 0, 12))
    files = [wav(tmp_path / "test" / f"{turn_s}.wav", seconds(takeover(turn_s), 0, 2 * turn_s)) for turn_s in (3, 2)]
    for file, turn_s in zip(files, (3, 2), strict=True):
        file.with_suffix(".txt").write_text(f"0\t{turn_s}\tAnn\n{turn_s}\t{2 * turn_s}\tBob\n")
    commands = [("score", *files, "--all"), ("evaluate", tmp_path, "--json")]
    alone = [ava(*command) for command in commands]
    with_workers()
    assert [ava(*command) for command in commands] == alone and [status for status, _, _ in alone] == [0, 0]
