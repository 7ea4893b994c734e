site_name: tfcollab
site_description: Find groups of transcription factors that work together
strict: true
use_directory_urls: false # So that the site opens from a folder, without a server.
hooks: [scripts/site_hooks.py]

theme:
  name: material
  font: false
  palette:
    primary: teal
  features: [content.code.copy, navigation.footer, navigation.sections]

markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true

validation:
  absolute_links: warn
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn

not_in_nav: SOURCE.md

nav:
  - Home: README.md
  - Tutorial: tutorial.md
  - How to:
      - TFs for your genes: regulators.md
      - Plants: plants.md
      - Human bulk RNA-seq: human.md
      - Single cells: cells.md
      - Evidence of binding: binding.md
      - Read the results: interpretation.md
      - Report and figures: report.md
      - Compare conditions: compare.md
      - Compare settings: evaluate.md
      - Pipelines: pipelines.md
      - Move from TF-Cluster: from-tf-cluster.md
  - The method:
      - Scores and lists: method.md
      - Preparation: preparation.md
      - Choosing a measure: measures.md
      - Clustering: clustering.md
      - Statistics: statistics.md
      - Validation: validation.md
      - Performance: performance.md
  - Reference:
      - Commands, options and API: reference.md
      - Glossary: glossary.md
      - Input files: input.md
      - Species and annotation: annotation.md
      - The results folder: results.md
      - Limits and memory: scale.md
      - Architecture: architecture.md
      - Changelog: CHANGELOG.md
