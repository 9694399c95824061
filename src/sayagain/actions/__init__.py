"""Doing something when a command is accepted, with no programming."""
