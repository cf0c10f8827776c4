# Naive Bayes with Gaussian kernel densities.
name: nb
estimator:
  _target_: mlcbench.KernelNaiveBayes
scaling: standard
select_features: true
retune: false
