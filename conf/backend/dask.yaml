# The workers of a running Dask scheduler, such as backend.address=tcp://127.0.0.1:8786.
name: dask
address: null
timeout: 600  # seconds to wait while there is no worker
