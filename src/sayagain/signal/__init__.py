"""Signal processing: spectra, endpoints, noise mixing."""
