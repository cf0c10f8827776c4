# @package _global_
# The study in format1/, which release f88ae3b wrote. Never write that folder again.
max_rows: 60
save_predictions: true
save_diagnostics: true
zero_division: mulan
cv:
  folds: 2
grids:
  - dataset: [yeast]
    transformation: [br, lpw]
    base: [j48, knn]
    correction: [none, scm]
    overrides: [+dataset.top_labels=4]
  - dataset: [yeast]
    transformation: [mlknn]
    rules: [none, irar]
    overrides: [+dataset.top_labels=4]
