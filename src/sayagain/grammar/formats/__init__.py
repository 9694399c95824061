"""A reader for each grammar format. Each gives the one model in `sayagain.grammar.model`."""
