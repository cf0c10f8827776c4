# @package _global_
# The variants among which scm_adaptive's settings were chosen, on the first, third, fifth... datasets of
# the study in alphabetical order. The other datasets are kept for experiment=improve.
output: results/design
zero_division: mulan
save_scores: false
cv:
  strategy: shuffle
  folds: 3
grids:
  - dataset: &datasets
      [arts1, birds, enron, flare, geobacter_sulfurreducens, human, llog, mimlimg, plant, simplehc, slashdot,
       tmc2007, yeast]
    transformation: [br, lpw]
    base: [j48, knn]
    correction: [none, scm]
    overrides:
      - transformation.votes=crisp,soft
  - dataset: *datasets
    transformation: [br, lpw]
    base: [j48, knn]
    correction: [scm_adaptive]
    overrides:
      - transformation.votes=crisp,soft
      - correction.method.epsilon=1e-6,1
      - correction.method.shrinkage=0,0.25,0.5
      - correction.optional=false,true
