"""What each live source has delivered."""
