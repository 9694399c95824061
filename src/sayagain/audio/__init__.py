"""Audio in: clips, files and resampling."""
