"""The network, as torch defines it and as compiled kernels."""
