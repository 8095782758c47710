# Training and fitting on the torch engine, on an NVIDIA GPU.
channels:
  - conda-forge
dependencies:
  - python=3.13
  - numpy=2.4.6
  - scipy=1.17.1
  - pytorch=2.10.0=cuda*
  - safetensors=0.7.0
  - pillow=12.3.0
