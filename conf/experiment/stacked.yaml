# @package _global_
# IRAR on top of tuned thresholds, BMC and SCM, on the datasets and folds of experiment=paper.
output: results/stacked
zero_division: mulan
save_scores: false
cv:
  strategy: shuffle
  folds: 10
grids:
  - dataset:
      [arts1, azotobacter_vinelandii, birds, emotions, enron, flags, flare, genbase, geobacter_sulfurreducens,
       haloarcula_marismortui, human, imdb, llog, medical, mimlimg, ohsumed, plant, scene, simplehc, simplehs,
       slashdot, stackex_chess, tmc2007, water_quality, yeast]
    transformation: [br]
    base: [j48, knn]
    correction: [none, bmc, scm]
    threshold: [scut, fixed]
    rules: [none, irar]
