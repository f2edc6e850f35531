"""The speech detector and its training."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ava_engine.values import Floats
from ava_training.augment import Surroundings
from ava_training.detector.examples import example
from ava_training.network.crops import Crops

EXAMPLES = 75_000
EPOCHS = 8
BATCH = 100
WIDTH = 64
VOICE_SHARE = 0.15
"""With less speech than this a window teaches neither answer, unless it has none at all."""


def _normalised(layer: nn.Conv1d | nn.Conv2d) -> nn.Module:
    norm = nn.BatchNorm2d if isinstance(layer, nn.Conv2d) else nn.BatchNorm1d
    return nn.Sequential(layer, norm(layer.out_channels), nn.ReLU())


class Detector(nn.Module):
    """[N, frames, 80] log-mel at any level -> [N, 2] logits: there is speech; the share that is speech."""

    def __init__(self) -> None:
        super().__init__()
        self.image = nn.Sequential(_normalised(nn.Conv2d(1, 16, 5, 2, 2)), _normalised(nn.Conv2d(16, 16, 3, 2, 1)))
        self.narrow = _normalised(nn.Conv1d(16 * 20, WIDTH, 1))
        self.blocks = nn.ModuleList(_normalised(nn.Conv1d(WIDTH, WIDTH, 3, padding=d, dilation=d)) for d in (1, 2, 4))
        self.head = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 2))

    def forward(self, log_mel: Tensor) -> Tensor:
        x = (log_mel - log_mel.exp().mean(dim=(1, 2), keepdim=True).log()).clamp(min=-14) / 4 + 1
        x = self.narrow(self.image(x[:, None]).transpose(2, 3).flatten(1, 2))
        for block in self.blocks:
            x = x + block(x)
        logits: Tensor = self.head(torch.cat([x.mean(dim=2), x.amax(dim=2)], dim=1))
        return logits


def examples(make: Callable[[int], tuple[Floats, float]], count: int, cached: Path) -> tuple[Tensor, Tensor]:
    """Log-mel windows, and the share of each that is speech."""
    if not cached.exists():
        made = [make(seed) for seed in range(count)]
        np.savez(cached, windows=[window for window, _ in made], shares=[share for _, share in made])
    with np.load(cached) as saved:
        return torch.tensor(saved["windows"]), torch.tensor(saved["shares"]).float()


def fit(detector: Detector, windows: Tensor, shares: Tensor, *, epochs: int, rate: float) -> Detector:
    optimiser = torch.optim.AdamW(detector.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=epochs * len(windows) // BATCH)
    for epoch in range(epochs):
        total = 0.0
        for rows in torch.randperm(len(windows)).split(BATCH):
            tilt = functional.interpolate(0.6 * torch.randn(BATCH, 1, 6), size=80, mode="linear", align_corners=True)
            logits = detector(windows[rows].float() + tilt)
            share = shares[rows]
            wanted = torch.stack([(share > 0).float(), share], dim=1)
            counted = torch.stack([(share == 0) | (share > VOICE_SHARE), share > 0], dim=1).float()
            loss = functional.binary_cross_entropy_with_logits(logits, wanted, counted)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            schedule.step()
            total += loss.item() * BATCH / len(windows)
        print(f"epoch {epoch + 1}  loss {total:.4f}", flush=True)
    detector.eval()
    return detector


def train(crops: Crops, surroundings: Surroundings, work: Path) -> Detector:
    made = examples(lambda seed: example(seed, crops, surroundings), EXAMPLES, work / "detector-examples.npz")
    torch.manual_seed(0)
    return fit(Detector(), *made, epochs=EPOCHS, rate=6e-3)
