"""The speed targets, each measured side by side with what it is compared to."""
