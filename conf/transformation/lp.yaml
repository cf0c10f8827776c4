# Label powerset (Boutell et al., 2004): one class per labelset. threshold=own predicts the likeliest.
name: lp
_target_: mlcbench.multilabel.powerset.LP
needs: multiclass
