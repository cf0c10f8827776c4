# @package _global_
# scm_adaptive on the datasets that experiment=design did not see, with a random forest as a yardstick.
output: results/improve
zero_division: mulan
save_scores: false
cv:
  strategy: shuffle
  folds: 10
grids:
  - dataset: &datasets
      [azotobacter_vinelandii, emotions, flags, genbase, haloarcula_marismortui, imdb, medical, ohsumed, scene,
       simplehs, stackex_chess, water_quality]
    transformation: [br, lpw]
    base: [j48, knn]
    correction: [none, scm, scm_adaptive]
    overrides:
      - transformation.votes=crisp,soft
  - dataset: *datasets
    transformation: [br]
    base: [forest]
