"""An action reaches the outside world."""
