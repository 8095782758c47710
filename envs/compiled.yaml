# Stimuli, simulation, and training and fitting on the compiled engines.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy=2.4.6
  - numba=0.68.0
  - scipy=1.17.1
  - safetensors=0.8.0
