"""Multi-label classifiers built from binary ones."""
