"""Installing and adding models, against a hub on the loopback address."""

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save

from ava_engine.embedding.ensemble import Ensemble, partner_scale
from ava_engine.embedding.network import SpeakerNetwork
from ava_engine.errors import Cancelled
from ava_engine.frontend.logmel import log_mel
from ava_engine.frontend.windows import Windows
from ava_engine.runtime.models import catalog
from ava_engine.runtime.models.download import download
from samples import clip, rows, seconds, wav


def onnx_model(input_name, operator, weights=None):
    """Pools 80 bands over time, as a stand-in for a published network."""
    weights = np.eye(80) if weights is None else weights
    nodes = [
        helper.make_node(operator, [input_name], ["pooled"], axes=[1], keepdims=0),
        helper.make_node("MatMul", ["pooled", "w"], ["out"]),
    ]
    ends = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
        for name, shape in ((input_name, ["N", "T", 80]), ("out", None))
    ]
    graph = helper.make_graph(
        nodes, "pool", ends[:1], ends[1:], [numpy_helper.from_array(weights.astype(np.float32), "w")]
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8).SerializeToString()


def in_use(workspace):
    return [model.name for model in catalog.list_models(workspace) if model.in_use]


def test_a_failed_download_says_why_changes_nothing_and_resumes(workspace, ava, hub, tmp_path):
    good = catalog.asset("models", "speaker.onnx").read_bytes()
    hub.publish("campplus", good)
    intact = hub.bodies
    for fault, why in (
        ({"status": 403}, "HTTP 403"),
        ({"bodies": dict.fromkeys(intact, bytes(len(good)))}, "hash is wrong"),
        ({"cut": 1000}, "cut short"),
    ):
        vars(hub).update({"status": None, "bodies": intact, "cut": None} | fault)
        status, _, said = ava("models", "install", "campplus")
        assert status == 1 and why in said and in_use(workspace) == ["bundled"]
    hub.cut = None
    assert ava("models", "install", "campplus")[0] == 0
    assert hub.starts[-1] == 1000 and in_use(workspace) == ["campplus"] and workspace.home.names("downloads/*") == []
    files = [wav(tmp_path / f"{voice}.wav", seconds(clip(voice, "talk"), 0, 4)) for voice in ("ljspeech", "john")]
    assert [row["decision"] for row in rows(ava("score", *files, "--all", "--vote")[1])] == ["owner", "impostor"]
    (tmp_path / "home/models/campplus/backend.npz").write_bytes(b"damaged")
    (tmp_path / "home/models/campplus/touched").touch()
    assert "missing or damaged" in ava("score", *files, "--all")[2]
    assert ava("models", "remove", "campplus")[0] == 0 and in_use(workspace) == ["bundled"]


def test_a_download_can_be_cancelled_and_keeps_what_it_has(hub, tmp_path):
    def cancel(stage, fraction):
        if stage == "Downloading":
            raise Cancelled

    hub.publish("campplus", bytes(100_000))
    with pytest.raises(Cancelled):
        download(catalog.HUB["campplus"], tmp_path, cancel)
    assert next(tmp_path.glob("*.part")).stat().st_size > 0


def test_only_whispers_encoder_is_kept(empty_workspace, ava, hub):
    hub.publish(
        "whisper-tiny",
        save({"model.encoder.conv1.bias": np.ones(4, np.float32), "model.decoder.big": np.ones(99_999, np.float32)}),
    )
    assert ava("models", "install", "whisper-tiny")[0] == 0
    assert (
        in_use(empty_workspace) == ["bundled", "whisper-tiny"]
        and catalog.whisper_file(empty_workspace).stat().st_size < 2000
    )


def test_a_file_that_is_no_speaker_model_is_refused(workspace, ava, tmp_path):
    for content, why in (
        (b"not a model", "not an ONNX model"),
        (onnx_model("x", "ReduceMean", np.zeros((80, 8))), "does not tell voices apart"),
    ):
        (tmp_path / "a.onnx").write_bytes(content)
        status, _, said = ava("models", "add", tmp_path / "a.onnx")
        assert status == 2 and why in said and in_use(workspace) == ["bundled"]


@pytest.mark.parametrize(("input_name", "taper"), [("x", "povey"), ("feats", "hamming")])
def test_a_published_model_gets_its_makers_features(tmp_path, input_name, taper):
    (tmp_path / "a.onnx").write_bytes(onnx_model(input_name, "ReduceMax"))
    network = SpeakerNetwork(tmp_path / "a.onnx", "a")
    frames = log_mel(clip("john", "phrase"), taper=network.taper)[40:141]
    expected = (frames - frames.mean(axis=0)).max(axis=0)
    assert (
        network.taper == taper
        and network.embed(Windows(frames, np.array([0])))[0] @ expected / np.linalg.norm(expected) > 0.999
    )


def test_a_published_model_runs_with_the_bundled_one_beside_it(tmp_path, models):
    (tmp_path / "a.onnx").write_bytes(onnx_model("x", "ReduceMax"))
    windows = Windows(log_mel(clip("john", "phrase")), np.array([20, 40]))
    joined = Ensemble(tmp_path / "a.onnx", "a").embed(windows)
    np.testing.assert_allclose(joined[:, :80], SpeakerNetwork(tmp_path / "a.onnx", "a").embed(windows))
    np.testing.assert_allclose(joined[:, 80:], models.network.embed(windows))
    first, second = joined * partner_scale(joined.shape[1], 0.3)
    cosines = (joined[0, :80] @ joined[1, :80], joined[0, 80:] @ joined[1, 80:])
    assert first @ second == pytest.approx(0.7 * cosines[0] + 0.3 * cosines[1], abs=1e-5)
