"""The report's figures, drawn without pyplot so that no window or global state is involved."""
