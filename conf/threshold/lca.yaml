# One threshold for all labels, at which the inner folds predict as many labels as they have.
name: lca
objective: micro  # the F1 that beta maximises
