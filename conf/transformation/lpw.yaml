# Label pairwise: one problem per pair of labels, combined by votes (eq. 13).
name: lpw
votes: crisp  # or soft: each pair splits its vote by its probability
