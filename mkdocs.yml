site_name: ddz
site_description: Dou Dizhu for reinforcement learning
site_dir: build/site
theme:
  name: material
  font: false
  palette: { primary: green }
  features: [content.code.copy, navigation.sections]
validation: { omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn }
markdown_extensions: [tables, pymdownx.highlight, pymdownx.superfences]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., build/packages]
          options:
            filters: ["!^_"]
            heading_level: 3
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true
            show_root_heading: true
            show_root_full_path: false
            show_signature_annotations: true
            show_source: false
hooks: [docs/reference/generate.py]
exclude_docs: |
  *.py
  __pycache__/
nav:
  - The short path: [index.md, training.md, evaluating.md, plug-in.md]
  - 快速上手: [zh/index.md, zh/training.md, zh/evaluating.md, zh/plug-in.md]
  - Research: [research.md, recipe.md, environments.md, from-games.md, agents.md, language-models.md]
  - Deploy: [exports.md, service.md, compiling.md]
  - Play: [playing.md, search.md, penalty.md]
  - Background: [rules.md, glossary.md, model-card.md, benchmarks.md]
  - Reference:
      - reference/commands.md
      - reference/training.md
      - reference/hardware.md
      - reference/components.md
      - reference/environments.md
      - reference/evaluation.md
      - reference/positions.md
      - reference/exports.md
      - reference/table.md
      - api.md
  - contributing.md
