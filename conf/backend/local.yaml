# `n_jobs` worker processes on this machine.
name: local
