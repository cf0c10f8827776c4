# @package _global_
# A small study that needs no download: two bundled datasets and two generated ones.
output: results/demo
max_rows: 400
cv:
  folds: 5
grids:
  - dataset: [flare, simplehc, simplehs, yeast]
    transformation: [br, lpw]
    base: [j48, nb, knn]
    correction: [none, bmc, scm]
    threshold: [scut, fixed]
