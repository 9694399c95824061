"""Train the small network that finds the nearest talker, and store it in the package.

python -m training.foreground CORPORA
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from sayagain.audio.resample import RATE_HZ
from sayagain.signal import foreground
from sayagain.signal.spectrum import HOP, mel_power
from training.mixtures import Mixtures

WIDTH, DILATIONS = 96, (1, 2, 4, 8, 16, 32, 1, 3, 9)


class Finder(nn.Module):
    """For each 20 ms: the log odds that the utterance is under way, and its share of each band."""

    def __init__(self):
        super().__init__()
        self.first = nn.Conv1d(160, WIDTH, 4, 2, 1)
        self.layers = nn.ModuleList(nn.Conv1d(WIDTH, WIDTH, 3, 1, d, d) for d in DILATIONS)
        self.whole = nn.ModuleList(nn.Conv1d(2 * WIDTH, WIDTH, 1) for _ in DILATIONS[::3])
        self.last = nn.Conv1d(WIDTH, 81, 1)

    def forward(self, levels):
        x = self.first(levels)
        for number, layer in enumerate(self.layers):
            y = layer(functional.relu(x))
            if number % 3 == 1:  # who is nearest can only be told from the whole clip
                pooled = torch.cat([x.mean(2, True), x.amax(2, True)], 1)
                y = y + self.whole[number // 3](pooled)
            x = x + 0.5 * y
        return self.last(functional.relu(x))


def batch(mixtures):
    rng, seconds = mixtures.rng, mixtures.rng.choice([1.5, 1.5, 3, 6, 10, 10])
    size, rows = int(seconds * RATE_HZ), []
    for _ in range(int(60 / seconds)):
        speech_s = rng.uniform(0.6, min(0.95 * seconds, 7))
        made = mixtures.mixture(size, int(speech_s * RATE_HZ), rng.triangular(-3, 4, 22))
        noisy, clean, rest = (
            mel_power(s)[:-1] for s in (made.noisy, made.clean, made.noisy - made.clean)
        )
        wanted = np.zeros((81, len(noisy) // 2), "f")
        wanted[0, made.span.start // HOP // 2 : made.span.stop // HOP // 2 + 1] = 1
        wanted[1:] = np.sqrt(clean / (clean + rest + 1e-20)).reshape(-1, 2, 80).mean(axis=1).T
        rows.append((foreground.levels_of(noisy), wanted))
    return (torch.from_numpy(np.stack(own)) for own in zip(*rows, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--steps", type=int, default=2500)
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    mixtures, finder, losses = Mixtures(options.corpora), Finder(), []
    optimiser = torch.optim.AdamW(finder.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, options.steps, pct_start=0.1)
    for step in range(options.steps):
        levels, wanted = batch(mixtures)
        with torch.autocast("cpu", torch.bfloat16):
            found = finder(levels).float()
        # Each band's share is learnt too, since that teaches it what a voice is far sooner.
        loss = functional.binary_cross_entropy_with_logits(found, wanted, reduction="none")
        (loss[:, 0].mean() + 3 * loss[:, 1:].mean()).backward()
        nn.utils.clip_grad_norm_(finder.parameters(), 1)
        optimiser.step(), schedule.step(), optimiser.zero_grad()
        losses.append((loss[:, 0].mean().item(), loss[:, 1:].mean().item()))
        if step % 100 == 99:
            print(step + 1, np.mean(losses[-100:], axis=0).round(3), flush=True)
    torch.onnx.export(
        finder.eval(),
        (levels[:1],),
        Path(foreground.__file__).with_suffix(".onnx"),
        input_names=["levels"],
        dynamic_axes={"levels": {2: "frames"}},
        dynamo=False,
    )


if __name__ == "__main__":
    main()
