"""Binary base classifiers and feature selection."""
