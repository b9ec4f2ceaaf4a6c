# docs/site/hooks.py adds the files outside docs/, the source for the Python reference, and the search's index.
site_name: simlab
site_dir: build/site
strict: true
use_directory_urls: false  # From disk, a link to a folder does not open its index.html.
theme: {name: readthedocs, highlightjs: false, search_index_only: true, navigation_depth: 3}
hooks: [docs/site/hooks.py]
extra_css: [docs/site/site.css]
extra_javascript: [docs/site/search.js]
validation: {omitted_files: warn, anchors: warn, unrecognized_links: warn}
markdown_extensions:
  - pymdownx.highlight: {use_pygments: false}
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            separate_signature: true
            docstring_section_style: list
            docstring_options: {warnings: false}
nav:
  - simlab: README.md
  - Tutorial: docs/tutorial.md
  - Concepts: docs/concepts.md
  - Guides:
      - A table: docs/data.md
      - Leaks: docs/leaks.md
      - Your own measure: docs/own-measures.md
      - Improve your measure: docs/improving.md
      - A matrix of distances: docs/matrices.md
      - Time series: docs/series.md
      - Text, sets and molecules: docs/text.md
      - Records in time: docs/time.md
      - Ratings, triplets or nothing: docs/judgements.md
      - Search and matching: docs/search.md
      - Find duplicates by answering: docs/asking.md
      - Use the winner: docs/using.md
      - Side files: docs/side-files.md
      - A paper to write: docs/paper.md
      - No measure yet: docs/measures.md
      - The report: docs/report.md
      - Figures and files: docs/figures.md
      - Python: docs/python.md
  - Reference:
      - Settings: docs/settings.md
      - Python reference: docs/api.md
      - Catalogue: docs/catalogue.md
      - auto: docs/auto.md
      - Tuning: docs/tuning.md
      - Models: docs/models.md
      - How verdicts are made: docs/verdicts.md
      - Running: docs/running.md
      - Results file: docs/results-file.md
      - Original study: docs/original-study.md
      - Performance: docs/performance.md
      - Architecture: docs/architecture.md
      - Changelog: CHANGELOG.md
      - Credits: data/bundled/CREDITS.md
