"""The three network learners, as torch defines them and as compiled kernels."""
