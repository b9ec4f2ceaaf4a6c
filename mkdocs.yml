# `make docs` gathers the manual and the files that it links to in build/manual, and the source in build/source.
site_name: simlab
docs_dir: build/manual
site_dir: build/site
strict: true
theme: {name: readthedocs, highlightjs: false}
extra_css: [docs/site.css]
validation: {anchors: warn, unrecognized_links: warn}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [build/source]
          options: {show_root_heading: true, show_root_full_path: false, show_source: false, docstring_options: {warnings: false}}
nav:
  - simlab: README.md
  - Tutorial: docs/tutorial.md
  - Concepts: docs/concepts.md
  - Guides:
      - A table: docs/data.md
      - Leaks: docs/leaks.md
      - Your own measure: docs/own-measures.md
      - A matrix of distances: docs/matrices.md
      - Time series: docs/series.md
      - Text, sets and molecules: docs/text.md
      - Records in time: docs/time.md
      - Ratings, triplets or nothing: docs/judgements.md
      - Search and matching: docs/search.md
      - Use the winner: docs/using.md
      - Side files: docs/side-files.md
      - A paper to write: docs/paper.md
      - No measure yet: docs/measures.md
      - Figures and the report: docs/figures.md
      - Python: docs/python.md
  - Reference:
      - Python reference: docs/api.md
      - Catalogue: docs/catalogue.md
      - auto: docs/auto.md
      - Tuning: docs/tuning.md
      - Models: docs/models.md
      - Verdicts: docs/verdicts.md
      - Running: docs/running.md
      - Results file: docs/results-file.md
      - Original study: docs/original-study.md
      - Performance: docs/performance.md
      - Architecture: docs/architecture.md
      - Changelog: CHANGELOG.md
      - Credits: data/bundled/CREDITS.md
