"""Programs made from a secret, which an agent must experiment on and rebuild."""
