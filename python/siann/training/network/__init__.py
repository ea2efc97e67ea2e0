"""Training the network, with PyTorch."""
