"""Tables, their columns, and the examples in them."""
