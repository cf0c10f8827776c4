"""Plan the work, evaluate the folds and store the results."""
