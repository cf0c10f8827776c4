# One threshold per label, chosen on the inner folds.
name: scut
objective: micro  # the F1 that thresholds and beta maximise: micro, macro or example
