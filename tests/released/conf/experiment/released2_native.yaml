# @package _global_
# One more method of format2/.
max_rows: 60
save_predictions: true
zero_division: mulan
cv:
  folds: 2
grids:
  - dataset: [yeast]
    transformation: [native]
    base: [sklearn]
    overrides: [+dataset.top_labels=4, base.estimator._target_=users_code.NearestRows]
