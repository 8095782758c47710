# Training and fitting on the torch engine, on a CPU.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy=2.4.6
  - scipy=1.17.1
  - pytorch-cpu=2.13.0
  - safetensors=0.8.0
  - pillow=12.3.0
