# LIBLINEAR, the baseline of Benites & Sapozhnikova.
name: linear_svm
estimator:
  _target_: mlcbench.learners.linear_svm.LinearSVM
  C: 1.0
scaling: minmax
select_features: false
retune: false
