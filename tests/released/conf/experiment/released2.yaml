# @package _global_
# The study in format2/, which release 79395c7 wrote. Never write that folder again.
# Its command added +criteria.brier_loss=users_code.absolute_error, a name that was free then.
max_rows: 60
save_predictions: true
save_diagnostics: true
zero_division: mulan
cv:
  folds: 2
grids:
  - dataset: [yeast]
    transformation: [br]
    base: [knn]
    correction: [none, scm]
    overrides: [+dataset.top_labels=4]
  - dataset: [yeast]
    transformation: [br]
    base: [j48]
    tuning: [grid]
    overrides: [+dataset.top_labels=4]
  - dataset: [yeast]
    transformation: [br]
    base: [j48]
    overrides: [+dataset.top_labels=4, zero_division=0]
  - dataset: [yeast]
    transformation: [mlknn]
    rules: [none, irar]
    overrides: [+dataset.top_labels=4]
  - dataset: [yeast]
    transformation: [lp]
    base: [j48]
    threshold: [own]
    overrides: [+dataset.top_labels=4]
