"""Measures a grammar on recordings, and says what to change."""
