"""The paper's evaluation as a grid of resumable cells."""
