"""The default attack: a search over what people really write, kind by kind."""
