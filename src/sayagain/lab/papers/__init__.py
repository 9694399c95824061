"""The papers' experiments, on a corpus of single words."""
