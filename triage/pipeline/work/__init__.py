"""Running jobs: claiming them, calling out, committing, and what each failure leads to."""
