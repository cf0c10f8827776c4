# @package _global_
# The leaderboard: usual and strong baselines, on real datasets of up to about 4,000 rows.
# BOOMER runs apart, in an environment of its own: experiments/boomer.py.
defaults:
  - override /threshold: matched
output: results/standard_run
cv:
  strategy: stratified
  folds: 5
grids:
  - dataset: &datasets
      [azotobacter_vinelandii, birds, chd_49, emotions, enron, flags, flare, foodtruck, genbase,
       geobacter_sulfurreducens, gnegative_pseaac, gpositive_pseaac, haloarcula_marismortui, human, llog, medical,
       mimlimg, plant, scene, slashdot, stackex_chess, virus_pseaac, water_quality, yeast]
    transformation: [auto]
    base: [none]
  - dataset: *datasets
    base: [prior, lightgbm]
  - dataset: *datasets
    base: [logistic, linear_svm, rbf_svm, xgboost]
    tuning: [grid]
  - dataset: *datasets
    transformation: [mlknn, rf_pct]
    base: [none]
    tuning: [grid]
  - dataset: *datasets
    transformation: [native]
    base: [mlp]
    tuning: [grid]
  - dataset: *datasets
    transformation: [native]
    base: [forest]

  # Methods that use the labels' dependencies. BR with the same base is among the others.
  - dataset: *datasets
    transformation: [br, chain, ecc, lp, rakel, clr]
    base: [j48]
  - dataset: *datasets
    transformation: [ecc, lp]
    base: [logistic]
  - dataset: *datasets
    transformation: [chain]
    base: [logistic]
    tuning: [grid]
  - dataset: *datasets
    transformation: [lift]
    base: [linear_svm]

  # Corrections, each beside its uncorrected form, which costs no further fit.
  - dataset: *datasets
    transformation: [br, lpw]
    base: [j48]
    correction: [scm]
  - dataset: *datasets
    base: [knn, logistic]
    correction: [none, scm_adaptive]
  - dataset: *datasets
    transformation: [native]
    base: [extra_trees]
    correction: [none, scm_adaptive]
  - dataset: *datasets
    transformation: [native]
    base: [kernel_ridge]
    correction: [none, bmc, scm]
  - dataset: *datasets
    unlisted: true  # any other method that the command line names, such as your own
