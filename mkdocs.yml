site_name: tdt
site_description: A research framework for Topic Detection and Tracking
theme:
  name: readthedocs
  highlightjs: false  # it would be loaded from another site
extra_css: [extra.css]
hooks: [docs/reference/generate.py]
exclude_docs: |
  *.py
  __pycache__/
use_directory_urls: false  # so that the built pages also open from a folder
validation:
  omitted_files: warn
  anchors: warn

nav:
  - Start: index.md
  - Using it:
      - studies.md
      - data.md
      - systems.md
      - plugins.md
      - benchmarks-data.md
      - ldc.md
  - Methods:
      - how-it-works.md
      - evaluation.md
      - statistics.md
      - default.md
      - neural.md
      - roi.md
      - entities.md
      - languages.md
  - Other tasks:
      - clustering.md
      - interactive.md
      - retrieval.md
      - retrieval-measures.md
  - Results:
      - results.md
      - speed.md
      - umass.md
      - interactive-results.md
      - papers.md
  - Reference:
      - reference/components.md
      - reference/systems.md
      - reference/commands.md
