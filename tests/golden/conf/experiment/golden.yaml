# @package _global_
# Every kind of method, on dense, nominal and sparse data. Add each new part here.
max_rows: 80
save_predictions: true
zero_division: mulan
cv:
  strategy: iterative
  folds: 2
grids:
  - dataset: [yeast, flare, words]
    transformation: [br, lpw, chain]
    base: [j48, nb, knn, svm, linear_svm]
  - dataset: [yeast, words]
    transformation: [br, lpw]
    correction: [bmc, scm, scm_adaptive]
    threshold: [scut, fixed]
  - dataset: [yeast, words]
    transformation: [mlknn]
    threshold: [scut, lca]
    rules: [none, irar, lcs, lrwar, lrwar_fill]
  - dataset: [yeast, words]
    transformation: [chain, mlknn]
    correction: [bmc, scm]
  - dataset: [words]
    transformation: [native, custom]
    base: [extra_trees]
    correction: [none, scm]
    threshold: [scut, own]
    overrides: [base.estimator.n_estimators=5]
  - dataset: [yeast, flare, words]
    transformation: [lp, rakel, ecc, clr]
    threshold: [own]
  - dataset: [words]
    transformation: [lp, rakel, ecc, clr]
    base: [linear_svm]
    correction: [scm]
  - dataset: [words]
    transformation: [chain]
    overrides: [transformation.order=random]
  - dataset: [yeast]
    base: [j48, knn]
    overrides: [base.undersample=2]
  - dataset: [words, yeast]
    transformation: [br, chain]
    base: [logistic]
  - dataset: [words, yeast]
    base: [linear_svm]
    overrides: [base.estimator.score_map=clip]
  - dataset: [flare]
    base: [forest]
    overrides: [base.estimator.n_estimators=5]
  - dataset: [words]
    base: [sklearn]
  - dataset: [words]
    transformation: [lpw]
    base: [knn]
    correction: [bmc]
    overrides:
      - transformation.votes=soft
      - base.retune=true
      - correction.method.variant=printed
      - threshold.objective=macro,example
  - dataset: [yeast]
    transformation: [br, mlknn]
    correction: [none, scm]
    tuning: [grid, random]
    overrides: [tuning.budget=4]
  - dataset: [yeast]
    transformation: [br, lpw]
    correction: [scm, scm_adaptive]
    overrides: [correction.max_rows=20]
