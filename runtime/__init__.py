"""Everything that touches data, processes, files or the terminal."""
