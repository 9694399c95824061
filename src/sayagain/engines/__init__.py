"""Engines rank a grammar's commands for a clip. Their scores are raw; the decision judges them."""
