"""The least that the network costs, with no audio, grammar or search around it."""

import time

import numpy as np

from sayagain.model.tree import ROOT, TokenTree


def network_floor(network):
    """Yields (what, milliseconds of CPU)."""

    def cost_ms(work):
        work()
        started = time.process_time()
        for _ in range(30):
            work()
        return (time.process_time() - started) / 30 * 1000

    rng = np.random.default_rng(0)
    for seconds in (0.8, 4, 8):
        mel = rng.random((int(seconds * 100), network.bands), np.float32)
        yield f"encode {seconds} s", cost_ms(lambda mel=mel: network.encode(mel))
    for rows in (1, 6):
        step = [0] * rows, [ROOT] * rows, [np.array([network.end])] * rows
        grow = lambda step=step: TokenTree(network, network.silence).grow(*step)  # noqa: E731
        yield f"decode {rows} at once", cost_ms(grow)
