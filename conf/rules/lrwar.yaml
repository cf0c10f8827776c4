# Some labels are predicted by a rule instead of by the classifier. A reconstruction.
name: lrwar
method:
  _target_: mlcbench.rules.LRwAR
  min_support: 0.025
  min_confidence: 0.6
  only_fill: false
scope: across  # with target_group: rules from the other groups to it, or within it
