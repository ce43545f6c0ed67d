version: 2

macros:
  - name: regenerate_knowledge
    description: >-
      Writes table-knowledge.md and metrics.md from the project's YAML. The same project always gives the same bytes,
      whatever the target, and no other file is touched.
    arguments:
      - name: folder
        type: string
        description: Where the files go, relative to the project. `knowledge` by default.
      - name: print_only
        type: bool
        description: Print both pages and write nothing.

  - name: check_metric_docs
    description: Fails, listing each YAML file and metric, when a metric has no description.
