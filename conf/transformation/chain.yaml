# Classifier chain: each label, in file order, also sees the labels before it.
name: chain
