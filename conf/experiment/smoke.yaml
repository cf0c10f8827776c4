# @package _global_
# All 24 methods on a few bundled rows: shows that an installation works, and nothing more.
output: results/smoke
max_rows: 120
save_scores: false
cv:
  folds: 2
grids:
  - dataset: [flare, yeast]
    transformation: [br, lpw]
    base: [j48, svm, nb, knn]
    correction: [none, bmc, scm]
