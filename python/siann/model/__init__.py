"""The model folder, its parts and its migration."""
