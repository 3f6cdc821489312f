"""The subcommands of semdom. Each has `add_arguments` and `run`, and imports what is slow only in `run`."""
