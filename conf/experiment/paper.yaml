# @package _global_
# The study of Trajdos & Majak (2018), with both threshold rules for every method.
output: results/paper
zero_division: mulan
save_scores: false
cv:
  strategy: shuffle
  folds: 10
grids:
  # The 29 datasets of the paper's Table 2. Those that cannot be had are skipped and listed.
  - dataset:
      [arts1, azotobacter_vinelandii, birds, caenorhabditis_elegans, drosophila_melanogaster, emotions,
       enron, flags, flare, genbase, geobacter_sulfurreducens, haloarcula_marismortui, human, imdb, llog,
       medical, mimlimg, ohsumed, plant, pyrococcus_furiosus, saccharomyces_cerevisiae, scene, simplehc,
       simplehs, slashdot, stackex_chess, tmc2007, water_quality, yeast]
    transformation: [br, lpw]
    base: [j48, svm, nb, knn]
    correction: [none, bmc, scm]
    threshold: [scut, fixed]
