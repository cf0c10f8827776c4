# @package _global_
# The usual baselines, each with S-Cut, on real datasets of up to about 4,000 rows.
output: results/standard_run
zero_division: mulan  # as in the stored results
cv:
  strategy: stratified
  folds: 5
grids:
  - dataset: &datasets
      [azotobacter_vinelandii, birds, chd_49, emotions, enron, flags, flare, foodtruck, genbase,
       geobacter_sulfurreducens, gnegative_pseaac, gpositive_pseaac, haloarcula_marismortui, human, llog, medical,
       mimlimg, plant, scene, slashdot, stackex_chess, virus_pseaac, water_quality, yeast]
    base: [logistic]
    tuning: [grid]
  - dataset: *datasets
    base: [linear_svm]
    tuning: [grid]
  - dataset: *datasets
    base: [lightgbm]
  - dataset: *datasets
    transformation: [br, chain, ecc, lp, rakel, clr]
    base: [j48]
  - dataset: *datasets
    transformation: [mlknn]
    base: [none]
    tuning: [grid]
  - dataset: *datasets
    transformation: [native]
    base: [forest, extra_trees]
  - dataset: *datasets
    transformation: [br, lpw]
    base: [j48]
    correction: [scm]
  # Each beside its uncorrected form, which costs no further fit.
  - dataset: *datasets
    base: [knn, logistic]
    correction: [none, scm_adaptive]
  - dataset: *datasets
    transformation: [native]
    base: [extra_trees]
    correction: [scm_adaptive]
  - dataset: *datasets
    unlisted: true  # any other method that the command line names, such as your own
