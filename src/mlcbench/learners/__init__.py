"""Base classifiers for two classes, many classes or a label matrix; and feature selection."""
