"""Free speech of any length, as turns with speakers and times."""
