"""The proposer's losses and module, and victim classifiers."""
