"""Harden a Whisper's encoder against noise, and store the change in the package.

    python -m training.hardening CORPORA

The changed encoder hears speech in noise. It learns to give what the public one gives for the same
speech alone, and to make the unchanged decoder expect the same tokens. It runs on one core, and
wants a processor with bfloat16.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

import sayagain
from sayagain.audio.resample import RATE_HZ
from sayagain.model.checkpoint import Checkpoint
from sayagain.model.features import log_mel
from sayagain.model.hub import fetch
from sayagain.signal.spectrum import mel_power
from training.mixtures import Mixtures
from training.whisper import Whisper

RANK, BATCH_S, RATE = 32, 16, 7e-4
LENGTHS_S = (0.8, 1, 1.2, 1.5, 2.2, 3, 4, 5, 6.6, 10)

_LIKELY = 3000  # the first tokens, which with the batch's own stand for the vocabulary


def batch(mixtures, network):
    rng, seconds = mixtures.rng, mixtures.rng.choice(LENGTHS_S)
    size, made = int(seconds * 50) * RATE_HZ // 50, []
    for _ in range(round(BATCH_S / seconds)):
        snr_db = rng.triangular(-2, 5, 20) if rng.random() < 0.92 else rng.uniform(20, 45)
        made.append(mixtures.mixture(size, int(size * rng.uniform(0.65, 0.97)), snr_db))
    clean, noisy = (
        torch.from_numpy(np.stack([log_mel(mel_power(own[part])[:-1]) for own in made]))
        for part in (0, 1)
    )
    opening = network.opening("en")
    texts = [
        network.vocabulary.encode(f" {own.text.capitalize()}.") * bool(own.text) for own in made
    ]
    tokens = torch.full((len(made), len(opening) + max(map(len, texts))), network.end)
    counted = torch.zeros(tokens.shape)
    for row, text in enumerate(texts):
        tokens[row, : len(opening) + len(text)] = torch.tensor(opening + text)
        counted[row, len(opening) - 1 : len(opening) + len(text)] = 1
    return clean, noisy, tokens, counted


def losses_of(whisper, clean, noisy, tokens, counted):
    with torch.no_grad():
        wanted = whisper.encode(clean, changed=False)
        among = torch.cat([torch.arange(_LIKELY), tokens.flatten()]).unique()
        expected = whisper.decode(wanted, tokens, among)
    found = whisper.encode(noisy, changed=True)
    surprise = functional.kl_div(
        whisper.decode(found, tokens, among), expected, reduction="none", log_target=True
    )
    spread = wanted.float().std(dim=(0, 1))
    distance = ((found.float() - wanted.float()) / spread).abs().mean()
    return distance, (surprise.sum(-1) * counted).sum() / counted.sum()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--model", default="base.en")
    parser.add_argument("--steps", type=int, default=2800)
    parser.add_argument("--out", type=Path, default=Path(sayagain.__file__).parent / "model")
    parser.add_argument("--done", type=int, default=0, help="go on after this many stored steps")
    options = parser.parse_args()
    file = options.out / f"{options.model}.npz"
    torch.manual_seed(0)
    torch.set_num_threads(1)
    network, mixtures = (
        sayagain.load_network(options.model),
        Mixtures(options.corpora, options.done),
    )
    whisper, history = Whisper(Checkpoint(fetch(f"openai/whisper-{options.model}")), RANK), []
    changes = list(whisper.changes.values())
    optimiser = torch.optim.AdamW(changes, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        RATE,
        options.steps,
        pct_start=0.03,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    if options.done:
        for name, stored in np.load(file).items():
            whisper.changes[name].data.copy_(torch.from_numpy(stored))
    for step in range(1, options.steps + 1):
        if step <= options.done:
            optimiser.step(), schedule.step()
            continue
        distance, surprise = losses_of(whisper, *batch(mixtures, network))
        (distance + 0.25 * surprise).backward()
        torch.nn.utils.clip_grad_norm_(changes, 1)
        optimiser.step(), schedule.step(), optimiser.zero_grad()
        history.append((distance.item(), surprise.item()))
        if step % 100 == 0 or step == options.steps:
            print(step, np.mean(history[-100:], axis=0).round(3), flush=True)
            stored = {name: own.detach().half().numpy() for name, own in whisper.changes.items()}
            np.savez(file, **stored)


if __name__ == "__main__":
    main()
