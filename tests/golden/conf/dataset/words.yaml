# Invented sparse counts.
name: words
path: words.svm
