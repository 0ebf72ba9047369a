site_name: skmix
site_description: Properties of chemical mixtures, and how far to trust them
use_directory_urls: false
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: {warnings: false}
            heading_level: 3
            merge_init_into_class: true
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_source: false
            filters:  # hooks between skmix's own parts
              - "!^_"
              - "!_as_baseline$"
              - "!^(model_facts|row_reasons|add_compounds|gather_pure_values|tables|table_features)$"
              - "!^(transform_columns|undefined)$"
nav:
  - index.md
  - Tutorials: [tutorial-safety.md, tutorial-formulator.md, tutorial-qspr.md]
  - Fire safety: [flash-point.md, gases.md, auto-ignition.md]
  - Your data: [reading-files.md, names.md, input-table.md]
  - Models: [choosing-a-model.md, classes.md, several-targets.md, selection.md, simplexes.md, blending-rules.md]
  - Trust: [splits.md, domain.md, report.md, explain.md]
  - Going further: [design.md, papers.md, recipes.md, parallel.md]
  - Evidence: [accuracy.md, benchmarks.md]
  - Reference:
      - gallery.md
      - glossary.md
      - command-line.md
      - default-model.md
      - domain-reference.md
      - statistics.md
      - model-file.md
      - api.md
