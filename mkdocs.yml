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
nav:
  - Start here: index.md
  - Train: [training.md, research.md, from-games.md, recipe.md, environments.md]
  - Benchmark: [evaluating.md, agents.md, language-models.md, search.md]
  - Plug in: [plug-in.md, exports.md, service.md]
  - Play: [playing.md, penalty.md]
  - Look up: [rules.md, glossary.md, model-card.md, compiling.md, benchmarks.md, api.md]
  - contributing.md
