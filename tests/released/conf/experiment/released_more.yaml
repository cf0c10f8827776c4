# @package _global_
# The rest of format1/: methods that a later release may supersede.
max_rows: 60
cv:
  folds: 2
grids:
  - dataset: [flare]
    transformation: [br, chain]
    base: [j48, svm, linear_svm]
