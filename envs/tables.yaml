# Fetching and reading data, statistics, and result tables. A step's file also draws its figure.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy=2.4.6
  - pandas=3.0.6
  - scipy=1.17.1
  - openpyxl=3.1.5
  - beautifulsoup4=4.15.0
  - pillow=12.3.0
  - pyyaml=6.0.3
  - pooch=1.9.0
  - requests=2.34.2
  - pydantic=2.14.1
  - statsmodels=0.15.0
  - arviz-stats-core=1.3.2
  - matplotlib-base=3.11.2
  - jinja2=3.1.6
  - pip
  - pip:
      - glmm==0.6.2
      - noto-cjk-sans-jp-regular==0.0.1
