# @package _global_
# Each correction on weak and on strong models, on the datasets and folds of experiment=standard.
output: results/strong
zero_division: mulan  # as in the stored results
save_scores: false
cv:
  strategy: stratified
  folds: 5
grids:
  - dataset: &datasets
      [azotobacter_vinelandii, birds, chd_49, emotions, enron, flags, flare, foodtruck, genbase,
       geobacter_sulfurreducens, gnegative_pseaac, gpositive_pseaac, haloarcula_marismortui, human, llog, medical,
       mimlimg, plant, scene, slashdot, stackex_chess, virus_pseaac, water_quality, yeast]
    base: [j48, knn, logistic, lightgbm]
    correction: &corrections [none, bmc, scm, scm_adaptive]
  - dataset: *datasets
    transformation: [native]
    base: [extra_trees]
    correction: *corrections
