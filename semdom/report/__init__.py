"""Results for people: terminal, HTML, plots and exports."""
