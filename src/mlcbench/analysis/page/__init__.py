"""What the report says and shows, and its HTML, LaTeX and CSV forms."""
