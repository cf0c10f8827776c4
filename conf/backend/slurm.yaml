# Slurm jobs that the command submits, replaces and ends itself. It needs the `slurm` extra.
name: slurm
queue: null           # the partition; null is the cluster's default
account: null
cores: 1              # of one job; each runs one task at a time
memory: 4G            # of one job, as for sbatch --mem
walltime: "04:00:00"  # of one job; keep the quotes
max_jobs: 16          # at once, waiting or running
directives: []        # further options of sbatch, such as --qos=long
prologue: []          # shell lines that a job runs first, such as module load gcc
host: null            # this machine's name or address as the nodes reach it; null is its host name
