"""What the families share whose programs keep a save file, and take a step for each word on the command line."""
