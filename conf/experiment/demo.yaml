# @package _global_
# A small study that needs no download: two bundled datasets and two generated ones.
output: results/demo
max_rows: 400
cv:
  folds: 3
grids:
  - dataset: &datasets [flare, simplehc, simplehs, yeast]
    transformation: [br, lpw]
    base: [j48]
    correction: [none, bmc, scm]
    threshold: [scut, fixed]
  - dataset: *datasets
    transformation: [chain, ecc, lp, rakel, clr]
    base: [j48]
  - dataset: *datasets
    transformation: [auto, mlknn]
    base: [none]
