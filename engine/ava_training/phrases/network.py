"""Whisper-tiny's encoder, fine-tuned to name the phone that each 20 ms belongs to."""

import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ava_engine.passphrase.whisper import encoder_weights
from ava_engine.values import BANDS
from ava_training.network.model import WIDTH, Layer, triples
from ava_training.phrases.aligner import AFTER, BEFORE, SILENCE, STATE, WORD_EDGE
from ava_training.phrases.examples import Examples
from ava_training.phrases.projections import phone_projection

LAYERS = 4
FROZEN_LAYERS = 1
"""With the stem. They gain little from training, and cost a third of it."""
TRAINING_STEPS = 1500
WARM_UP_STEPS = 40
STEPS_A_BATCH = 900
EXAMPLE_STEPS = (45, 100, 150, 60, 112, 225)
NEIGHBOUR_WEIGHT = 0.3
CHECKPOINT = "phones.pt"
PROJECTION_BATCHES = 50


class PhoneNetwork(nn.Module):
    """[N, frames, BANDS] of Whisper's log-mel -> [N, frames / 2, WIDTH]."""

    rates: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("rates", torch.logspace(0, -4, WIDTH // 2))
        self.conv1 = nn.Linear(3 * BANDS, WIDTH)
        self.conv2 = nn.Linear(3 * WIDTH, WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.layer_norm = nn.LayerNorm(WIDTH)
        self.state = nn.Linear(WIDTH, SILENCE + 1)
        self.before = nn.Linear(WIDTH, WORD_EDGE + 1)
        self.after = nn.Linear(WIDTH, WORD_EDGE + 1)

    def forward(self, log_mel: Tensor) -> Tensor:
        x = functional.gelu(self.conv1(triples(log_mel, 1)))
        x = functional.gelu(self.conv2(triples(x, 2)))
        angles = torch.arange(x.shape[1])[:, None] * self.rates
        x = x + torch.cat([angles.sin(), angles.cos()], dim=1)
        for layer in self.layers:
            x = layer(x)
        encoded: Tensor = self.layer_norm(x)
        return encoded

    def start_from_whisper(self, safetensors: Path) -> None:
        weights = {
            name.replace("self_attn.", ""): torch.tensor(array).float()
            for name, array in encoder_weights(safetensors).arrays.items()
            if not name.startswith("layer_norm")
        }
        for name in ("conv1.weight", "conv2.weight"):
            weights[name] = weights[name].transpose(1, 2).flatten(1)
        for layer in (f"layers.{index}" for index in range(LAYERS)):
            weights[f"{layer}.k_proj.bias"] = torch.zeros(WIDTH)
            for part in ("weight", "bias"):
                weights[f"{layer}.qkv.{part}"] = torch.cat([weights[f"{layer}.{x}_proj.{part}"] for x in "qkv"])
        self.load_state_dict(weights, strict=False)


def _losses(network: PhoneNetwork, frames: Tensor, labels: Tensor) -> list[Tensor]:
    encoded = network(frames).flatten(0, 1)
    logits = {STATE: network.state(encoded), BEFORE: network.before(encoded), AFTER: network.after(encoded)}
    return [
        functional.cross_entropy(scores, labels[..., column].flatten(), label_smoothing=0.05)
        for column, scores in logits.items()
    ]


def trained_network(examples: Examples, whisper: Path, work: Path) -> PhoneNetwork:
    """It resumes from the checkpoint in the work folder."""
    torch.manual_seed(0)
    network = PhoneNetwork()
    network.start_from_whisper(whisper)
    for part in (network.conv1, network.conv2, network.layers[:FROZEN_LAYERS]):
        part.requires_grad_(False)
    heads = [weights for head in (network.state, network.before, network.after) for weights in head.parameters()]
    groups = [{"params": network.layers[FROZEN_LAYERS:].parameters(), "lr": 3.5e-4}, {"params": heads, "lr": 3e-3}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    peak_rates = [group["lr"] for group in optimiser.param_groups]
    done = 0
    if (work / CHECKPOINT).exists():
        saved = torch.load(work / CHECKPOINT)
        done = saved["step"]
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
    recent = []
    for step in range(done + 1, TRAINING_STEPS + 1):
        for group, peak in zip(optimiser.param_groups, peak_rates, strict=True):
            group["lr"] = peak * min(step / WARM_UP_STEPS, 1, 2 * (1 - (step - 1) / TRAINING_STEPS))
        length = EXAMPLE_STEPS[step % len(EXAMPLE_STEPS)]
        frames, labels = examples.batch(step, count=STEPS_A_BATCH // length, steps=length)
        state, before, after = _losses(network, torch.from_numpy(frames), torch.from_numpy(labels))
        torch.autograd.backward(state + NEIGHBOUR_WEIGHT * (before + after))
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        optimiser.zero_grad()
        recent.append(state.item())
        if step % 50 == 0:
            saved = {"step": step, "network": network.state_dict(), "optimiser": optimiser.state_dict()}
            torch.save(saved, work / "partial-phones.pt")
            (work / "partial-phones.pt").replace(work / CHECKPOINT)
            print(f"step {step}  loss {sum(recent) / len(recent):.3f}  {time.process_time():.0f} s", flush=True)
            recent = []
    network.eval()
    return network


class ProjectedNetwork(nn.Module):
    """What ships: [N, frames, BANDS] -> [N, frames / 2, axes + 1], the last being the chance of silence."""

    centre: Tensor
    axes: Tensor

    def __init__(self, network: PhoneNetwork, examples: Examples) -> None:
        super().__init__()
        self.network = network
        encoded = []
        classes = []
        for batch in range(PROJECTION_BATCHES):
            frames, labels = examples.batch(TRAINING_STEPS + 1 + batch, count=10, steps=100)
            is_speech = labels[..., STATE] != SILENCE
            with torch.no_grad():
                encoded.append(network(torch.from_numpy(frames)).numpy()[is_speech])
            classes.append(labels[is_speech][:, [STATE, BEFORE, AFTER]])
        projection = phone_projection(np.concatenate(encoded), np.concatenate(classes))
        self.register_buffer("centre", torch.from_numpy(projection.centre))
        self.register_buffer("axes", torch.from_numpy(projection.axes))

    def forward(self, log_mel: Tensor) -> Tensor:
        encoded = self.network(log_mel)
        silence = self.network.state(encoded).softmax(dim=2)[:, :, SILENCE:]
        return torch.cat([(encoded - self.centre) @ self.axes, silence], dim=2)
