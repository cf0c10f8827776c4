# A neural network with early stopping. Under transformation=native, one network serves all labels.
name: mlp
estimator:
  _target_: mlcbench.EarlyStoppedMLP
  hidden_layer_sizes: 256  # or a list, for more layers
  alpha: 0.1
  learning_rate: 0.003
  batch_size: 200
  max_rounds: 500  # epochs
  patience: 10  # null takes max_rounds epochs, with no rows held out
scaling: auto
select_features: false
retune: false
undersample: null  # or the most majority rows per minority row in a binary fit
search:  # what tuning=grid or random tries
  alpha: [0.1, 0.001, 0.01, 1.0]
about:
  title: MLP
  full_name: multi-layer perceptron
  description: from scikit-learn, with its number of epochs chosen on held-out training rows
  position: 12
  version: 2
  uses: [adapter]
  libraries: [sklearn]
