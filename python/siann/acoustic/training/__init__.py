"""Training the network. Only `network` and `train` need PyTorch."""
