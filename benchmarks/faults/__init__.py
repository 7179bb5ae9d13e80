"""Real `triage` processes under seeded faults, checked from outside."""
