"""The classifiers that run on this machine: `embedded`, and `semantic`, which adds a sentence encoder."""
