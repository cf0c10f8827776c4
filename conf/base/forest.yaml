# A random forest, as a modern yardstick.
name: forest
estimator:
  _target_: sklearn.ensemble.RandomForestClassifier
  n_estimators: 100
scaling: standard
select_features: false
retune: false
undersample: null  # or the most majority rows per minority row in a binary fit
