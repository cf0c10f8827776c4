# Try every combination in base.search and transformation.search, on the inner folds.
name: grid
budget: 20  # candidates at most; a larger grid is sampled
criterion: micro_f1_loss
