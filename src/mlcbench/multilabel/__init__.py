"""From training rows to label scores: preparation, the transformations, tuning and the estimators."""
