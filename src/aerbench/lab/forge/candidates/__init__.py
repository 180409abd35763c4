"""Where tests come from. Nothing here decides which of them are kept."""
