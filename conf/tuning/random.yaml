# Draw candidates from the lists and distributions in base.search and transformation.search.
name: random
budget: 20
criterion: micro_f1_loss
