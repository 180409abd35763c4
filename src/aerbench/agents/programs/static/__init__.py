"""The baseline that takes no actions: it guesses from the manual and the sample files."""
