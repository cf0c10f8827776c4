# Binary relevance: one problem per label.
name: br
