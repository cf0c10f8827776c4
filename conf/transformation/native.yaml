# No transformation: the base is fitted on the whole label matrix, as fit(X, Y).
name: native
_target_: mlcbench.multilabel.native.Native
needs: multilabel
