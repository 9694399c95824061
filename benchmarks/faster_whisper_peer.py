"""faster-whisper as its documentation uses it on a processor: int8, here with one thread.

    python faster_whisper_peer.py MODEL_FOLDER SETTINGS_JSON AUDIO...     (one line of text each)

It imports nothing of sayagain, so its process is timed on its own merits.
"""

import json
import sys

# CTranslate2 imports these for its converters if they are installed, which takes seconds.
sys.modules["torch"] = sys.modules["transformers"] = None


def main(folder, settings, *files):
    from faster_whisper import WhisperModel

    model = WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=1)
    for file in files:
        segments, _ = model.transcribe(file, language="en", **json.loads(settings))
        print(" ".join(word for segment in segments for word in segment.text.split()))


if __name__ == "__main__":
    main(*sys.argv[1:])
