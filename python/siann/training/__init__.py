"""Making and fitting models: networks, heads and imported Kaldi models."""
