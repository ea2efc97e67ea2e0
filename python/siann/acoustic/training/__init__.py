"""Training the network. Only `network`, `train` and `export` need PyTorch."""
