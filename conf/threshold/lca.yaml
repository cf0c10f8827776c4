# One threshold that gives the test rows the training rows' mean number of labels.
# It reads the scores of the whole test batch, but no test label.
name: lca
objective: micro  # the F1 that beta maximises
