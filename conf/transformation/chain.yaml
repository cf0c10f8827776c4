# Classifier chain (Read et al., 2011): each label also sees the labels before it.
name: chain
order: file  # or random, or the labels' positions from 0, such as [2, 0, 1]
