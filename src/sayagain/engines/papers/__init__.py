"""The papers' own recognisers. They learn from a profile alone, and need no network."""
