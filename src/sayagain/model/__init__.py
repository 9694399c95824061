"""The pretrained Whisper networks: fetch, convert, encode, decode."""
