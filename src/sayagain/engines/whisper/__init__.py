"""The default engine: Whisper, run only on what was spoken and searched only along the grammar."""
