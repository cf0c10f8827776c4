"""From scores to labels: thresholds, the matched rule and association rules. Nothing here fits a model."""
