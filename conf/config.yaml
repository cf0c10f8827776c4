defaults:
  - _self_
  - dataset: yeast
  - transformation: br
  - base: j48
  - correction: none
  - threshold: scut
  - rules: none
  - backend: local
  - experiment: null

output: results/default
seed: 0
n_jobs: -1  # worker processes; -1 is one per core, -2 leaves one core free

cv:
  strategy: auto  # iterative, shuffle or split; auto is split for your own test file, else iterative
  folds: 10
  inner_folds: 3  # choose beta and the thresholds
  validation_folds: 2  # give the corrections their validation responses

max_rows: null  # use a random sample of any larger dataset
target_group: null  # score only this group of labels
save_predictions: false
save_diagnostics: false
dry_run: false

cache:
  size_gb: 2  # base responses kept on disk; 0 turns the cache off

grids: []  # filled by an experiment

# Everything worth keeping goes to `output`, so Hydra writes no folder or log of its own.
hydra:
  output_subdir: null
  run:
    dir: .
  job:
    chdir: false
