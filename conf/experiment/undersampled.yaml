# @package _global_
# The study's BR half with the majority class undersampled, on the datasets and folds of experiment=paper.
output: results/undersampled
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
    base: [j48, svm, nb, knn]
    correction: [none, bmc, scm]
    threshold: [scut, fixed]
    overrides:
      - base.undersample=10,20
