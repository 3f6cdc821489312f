"""The Python interface, a module for each job. The commands are thin layers over it."""
