"""A speaker's recordings on disk."""
