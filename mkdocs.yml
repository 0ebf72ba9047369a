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
            filters: ["!^_", "!^(model_facts|row_reasons|add_compounds|gather_pure_values|tables|table_features)$"]
nav:
  - index.md
  - Fire safety: [flash-point.md, gases.md, auto-ignition.md]
  - Your data: [reading-files.md, names.md, input-table.md, command-line.md, model-file.md]
  - Models: [choosing-a-model.md, default-model.md, tutorial-qspr.md, selection.md, simplexes.md, blending-rules.md]
  - Trust: [splits.md, domain.md, report.md, explain.md, gallery.md, statistics.md]
  - Going further: [design.md, recipes.md, parallel.md]
  - Evidence: [accuracy.md, papers.md, benchmarks.md]
  - api.md
