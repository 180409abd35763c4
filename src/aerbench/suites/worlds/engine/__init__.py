"""A world at work: its state, its tools, and what it knows of their use."""
