"""Other words and short phrases for the same thing."""
