# RAkEL (Tsoumakas et al., 2011): label powerset on random subsets of the labels, combined by votes.
name: rakel
_target_: mlcbench.multilabel.powerset.RandomLabelsets
needs: multiclass
size: 3  # labels in a subset
n_models: null  # subsets; null is twice the number of labels
search:  # what tuning=grid or random tries
  size: [2, 3, 5]
