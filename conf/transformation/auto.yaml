# Three kernels and a forest, mixed by their held-out scores. It has no settings, and uses no base.
name: auto
_target_: mlcbench.multilabel.auto.Auto
needs: none
scaling: none  # it scales the features itself
about:
  title: Auto
  full_name: mlcbench's own portfolio
  description: three kernel ridge regressions and extra trees, mixed by their held-out scores into calibrated probabilities
  sources: [breiman1996, geurts2006]
  position: 8.7
  version: 2
