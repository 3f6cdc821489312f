"""Classifiers and chat models behind HTTP."""
