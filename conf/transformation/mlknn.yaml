# ML-kNN (Zhang & Zhou, 2007). It uses no base classifier.
name: mlknn
k: 10
smoothing: 1.0
scaling: minmax
search:  # what tuning=grid or random tries
  k: [5, 10, 15, 20, 30]
