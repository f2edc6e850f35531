"""Muon (Jordan and others, 2024): momentum whose matrix is made nearly orthogonal before each step.

PyTorch's own works in bf16, which a processor without that type runs many times slower than single precision.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_QUINTIC = (3.4445, -4.7750, 2.0315)
_NEWTON_SCHULZ_STEPS = 5
_ADAMW_RMS = 0.2


def orthogonalised(matrix: Tensor) -> Tensor:
    """The same singular vectors, with every singular value near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    result = matrix / (matrix.norm() + 1e-7)
    gram = result @ result.T
    identity = torch.eye(len(gram), device=matrix.device)
    transform = identity
    # Iterating on the small square matrix alone leaves one product with the wide one.
    for _ in range(_NEWTON_SCHULZ_STEPS):
        factor = linear * identity + cubic * gram + quintic * gram @ gram
        transform = factor @ transform
        gram = factor @ gram @ factor
    orthogonal: Tensor = transform @ result
    return orthogonal


class Muon(torch.optim.Optimizer):
    """Steps are scaled to the size of AdamW's, so the two can share a rate."""

    def __init__(self, matrices: Iterable[Tensor], *, lr: float, weight_decay: float, momentum: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay, "momentum": momentum})

    def step(self) -> None:
        for group in self.param_groups:
            for weights in group["params"]:
                average = self.state[weights].setdefault("average", torch.zeros_like(weights))
                average.lerp_(weights.grad, 1 - group["momentum"])
                nesterov = weights.grad.lerp(average, group["momentum"])
                size = group["lr"] * _ADAMW_RMS * max(weights.shape) ** 0.5
                weights.data.mul_(1 - group["lr"] * group["weight_decay"])
                weights.data.sub_(orthogonalised(nesterov), alpha=size)
