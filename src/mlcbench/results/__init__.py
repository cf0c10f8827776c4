"""The stored format: its schema and migrations, the one reader, and the output folder."""
