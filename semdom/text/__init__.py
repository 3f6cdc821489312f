"""Words with character offsets, tagging and WordNet."""
