"""An added network gives its maker's result, whichever onnxruntime runs it."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from ava_engine.embedding.repair import repaired
from ava_engine.inference import OnnxModel


def pooling_model(*, kernel, stride, pad, opset=13, counts_padding=1):
    pool = helper.make_node(
        "AveragePool",
        ["x"],
        ["y"],
        kernel_shape=[kernel],
        strides=[stride],
        pads=[pad, pad],
        ceil_mode=1,
        count_include_pad=counts_padding,
    )
    source = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["N", "C", "T"])
    result = helper.make_tensor_value_info("y", TensorProto.FLOAT, None)
    graph = helper.make_graph([pool], "pool", [source], [result])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8).SerializeToString()


def as_pytorch_pools(values, *, kernel, stride, pad):
    """From `torch.nn.AvgPool1d`'s definition: padding counts, and what hangs over its end does not."""
    padded = np.pad(values, pad)
    starts = range(0, max(0, len(padded) - kernel) + stride, stride)
    return [padded[start : start + kernel].mean() for start in starts if start < pad + len(values)]


@pytest.mark.parametrize("opset", [10, 13, 19])
@pytest.mark.parametrize(
    ("frames", "shape"),
    [
        (51, {"kernel": 100, "stride": 100, "pad": 0}),  # CAM++ on one of AVA's windows
        (250, {"kernel": 100, "stride": 100, "pad": 0}),
        (12, {"kernel": 5, "stride": 3, "pad": 2}),
        (8, {"kernel": 3, "stride": 2, "pad": 1}),
    ],
)
def test_an_overhanging_window_is_averaged_as_by_its_maker(frames, shape, opset):
    values = np.random.default_rng(0).uniform(1, 2, frames).astype(np.float32)
    model = OnnxModel(repaired(pooling_model(**shape, opset=opset), "pool"), "pool")
    assert model(values[None, None])[0, 0] == pytest.approx(as_pytorch_pools(values, **shape), rel=1e-5)


def test_nothing_is_left_on_which_versions_disagree():
    """The test above cannot show it with onnxruntime 1.29 or later, which is right without the repair."""
    once = repaired(pooling_model(kernel=5, stride=3, pad=2), "pool")
    pool = onnx.load_model_from_string(once).graph.node[-1]
    assert helper.get_node_attr_value(pool, "count_include_pad") == 0
    assert repaired(once, "pool") == once


def test_a_pool_that_counts_no_padding_is_left_alone():
    published = pooling_model(kernel=5, stride=3, pad=2, counts_padding=0)
    assert repaired(published, "pool") == published
