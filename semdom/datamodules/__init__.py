"""Tables in; examples, triples and training batches out."""
