"""The default engine's use of a profile: matching against the speaker's own examples."""
