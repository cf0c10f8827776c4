# Ensemble of classifier chains (Read et al., 2011), each with a random order and a bootstrap sample.
name: ecc
_target_: mlcbench.multilabel.chain.ECC
needs: binary
n_chains: 10
