# Naive Bayes with Gaussian kernel densities.
name: nb
estimator:
  _target_: mlcbench.KernelNaiveBayes
scaling: standard
select_features: true
retune: false
undersample: null  # or the most majority rows per minority row in a binary fit
