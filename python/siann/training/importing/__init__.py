"""Making a model folder from a Kaldi model's directory."""
