# The workers of a running Dask scheduler, such as backend.address=tcp://127.0.0.1:8786.
name: dask
address: null
timeout: 600  # seconds to wait while there is no worker
# PEM files for a tls:// address. Where one is null, Dask's own configuration holds.
tls_ca_file: null  # the certificate of the authority that signed the scheduler's
tls_cert: null     # this client's certificate
tls_key: null      # its private key, unless tls_cert holds that too
