# Each criterion gets the decisions that suit it, chosen on the inner folds.
name: matched
objective: micro  # the F1 that beta maximises, as under scut
criterion: micro_f1_loss  # whose decisions serve where one set of labels is needed
