"""`benchmark` and `Study`: all that the commands do, from Python."""
