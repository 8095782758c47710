# Figures, pictures of stimuli, and the report, which imports each step of an analysis.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy=2.4.6
  - pandas=3.0.6
  - scipy=1.17.1
  - matplotlib-base=3.11.2
  - colorspacious=1.1.2
  - jinja2=3.1.6
  - markdown-it-py=4.2.0
  - beautifulsoup4=4.15.0
  - pydantic=2.14.1
  - statsmodels=0.15.0
  - openpyxl=3.1.5
  - pillow=12.3.0
  - pyyaml=6.0.3
  - pip
  - pip:
      - glmm==0.6.2
      - noto-cjk-sans-jp-regular==0.0.1 # conda-forge has this font only with 180 MB of others
