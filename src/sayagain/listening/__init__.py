"""Listening to a stream: where each utterance begins and ends."""
