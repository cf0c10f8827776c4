# One fold at a time in the main process, for a debugger or a profiler. A crash ends the run.
name: inline
