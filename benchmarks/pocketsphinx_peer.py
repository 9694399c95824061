"""PocketSphinx as its documentation uses it: JSGF, one decoder, whole utterances.

    python pocketsphinx_peer.py GRAMMAR.gram AUDIO...     (16 kHz mono; one line of text each)

The lattice pass is off: with optional words it takes seconds an order, and would flatter us.
It imports nothing of sayagain, so its process is timed on its own merits.
"""

import sys

import soundfile
from pocketsphinx import Decoder


def main(grammar, *files):
    decoder = Decoder(jsgf=grammar, loglevel="FATAL", bestpath=False)
    for file in files:
        samples, _ = soundfile.read(file, dtype="int16")
        decoder.start_utt()
        decoder.process_raw(samples.tobytes(), full_utt=True)
        decoder.end_utt()
        heard = decoder.hyp()
        print(heard.hypstr if heard else "")


if __name__ == "__main__":
    main(*sys.argv[1:])
