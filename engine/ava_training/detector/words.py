"""The word detector: the speech detector, trained further to tell words from a voice that says none."""

from pathlib import Path

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import nn

from ava_training.augment import Surroundings
from ava_training.detector.examples import word_example
from ava_training.detector.train import Detector, examples, fit
from ava_training.network.crops import Crops

EXAMPLES = 36_000
EPOCHS = 5


def _load(path: Path) -> Detector:
    """The exporter has folded each batch normalisation into its convolution."""
    graph = onnx.load(path).graph
    arrays = {array.name: torch.tensor(to_array(array)) for array in graph.initializer}
    nodes = [node for node in graph.node if node.op_type in ("Conv", "Gemm")]
    detector = Detector()
    for module in list(detector.modules()):
        if isinstance(module, nn.Sequential) and isinstance(module[1], nn.BatchNorm1d | nn.BatchNorm2d):
            module[1] = nn.Identity()
    layers = [module for module in detector.modules() if isinstance(module, nn.Conv1d | nn.Conv2d | nn.Linear)]
    for layer, node in zip(layers, nodes, strict=True):
        layer.load_state_dict({"weight": arrays[node.input[1]], "bias": arrays[node.input[2]]})
    return detector


def train(speech_detector: Path, crops: Crops, surroundings: Surroundings, work: Path) -> Detector:
    made = examples(lambda seed: word_example(seed, crops, surroundings), EXAMPLES, work / "word-examples.npz")
    torch.manual_seed(0)
    return fit(_load(speech_detector), *made, epochs=EPOCHS, rate=1.5e-3)
