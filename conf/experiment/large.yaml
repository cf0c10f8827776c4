# @package _global_
# The leaderboard on real datasets of 5,000 to 50,000 rows, each in one split.
defaults:
  - override /threshold: matched
output: results/large_run
cv:
  strategy: holdout
grids:
  - dataset: &datasets
      [20ng, bibtex_split, corel16k001, corel5k, delicious, goemotions, imclef07a, ohsumed, stackex_chemistry,
       stackex_cooking, stackex_cs, tmc2007_500_split]
    transformation: [auto]
    base: [none]
  - dataset: *datasets
    base: [prior, lightgbm]
  - dataset: *datasets
    base: [logistic, linear_svm]
    tuning: [grid]
  - dataset: *datasets
    transformation: [native]
    base: [mlp]
    tuning: [grid]
  - dataset: *datasets
    transformation: [mlknn]
    base: [none]
    tuning: [grid]
  # Not tuned, to keep the study within three CPU-hours.
  - dataset: *datasets
    transformation: [rf_pct]
    base: [none]
  - dataset: *datasets
    unlisted: true  # any other method that the command line names, such as your own
