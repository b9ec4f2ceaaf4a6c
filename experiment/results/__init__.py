"""What a study saves: its scores, what was done, and what follows."""
