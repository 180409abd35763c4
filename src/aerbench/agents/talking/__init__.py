"""What every agent that talks to a model needs: a conversation that fits its context, and results as text."""
