"""What the model tells a runtime that asks: its goals, its findings, its branches, and what a write is for."""
