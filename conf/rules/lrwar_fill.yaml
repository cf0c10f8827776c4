# LRwAR that only adds labels: the classifier's own positives stay.
name: lrwar_fill
method:
  _target_: mlcbench.rules.LRwAR
  min_support: 0.025
  min_confidence: 0.6
  only_fill: true
scope: across  # with target_group: rules from the other groups to it, or within it
