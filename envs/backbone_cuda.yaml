# Pretrained backbones, on an NVIDIA GPU.
channels:
  - conda-forge
dependencies:
  - python=3.13
  - numpy=2.4.6
  - pytorch=2.10.0=cuda*
  - timm=1.0.27
  - safetensors=0.7.0
  - pillow=12.3.0
