# Programs only: the Python libraries are listed once, in pyproject.toml.
name: siann
channels:
  - conda-forge
  - nodefaults
dependencies:
  - kaldi=5.5.1172=cpu*
  - libblas=*=*openblas
  - pip
  - python=3.11
  - shellcheck=0.11
  - sox=14.4.2
