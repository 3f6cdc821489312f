"""Candidates, constraints, searches, recipes and the engine that runs them."""
