from samples import clip, hiss, rows, wav


def test_phrase_prints_a_row_for_each_file_and_needs_no_store(ava, tmp_path):
    files = [wav(tmp_path / f"{name}.wav", clip("john", name)) for name in ("phrase", "phrase-again", "other-phrase")]
    silence = wav(tmp_path / "silence.wav", hiss(2))
    for method in ("phones", "ubm", "mfcc"):
        status, out, _ = ava("phrase", *files[1:], silence, "--reference", files[0], "--method", method)
        assert (
            status == 0 and [row["match"] for row in rows(out)] == ["yes", "no", "no"] and rows(out)[2]["score"] == ""
        )
        right, wrong, _ = rows(out)
        assert list(right) == ["file", "score", "match", "reason", "confidence"]
        assert float(right["score"]) > 0 > float(wrong["score"])
        assert 1 >= float(right["confidence"]) > float(wrong["confidence"]) >= 0
    assert ava("phrase", silence, "--reference", silence)[0] == 1
    assert "limit of 30 seconds" in ava("phrase", wav(tmp_path / "long.wav", hiss(45)), "--reference", files[0])[2]
    assert (
        "ava models install whisper-tiny" in ava("phrase", files[1], "--reference", files[0], "--method", "whisper")[2]
    )
