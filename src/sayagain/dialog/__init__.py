"""Prompts, retries and verification. Nothing here has a socket or a clock."""
