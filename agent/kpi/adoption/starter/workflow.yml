name: kpi check

on: [pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    defaults:
      run:
        working-directory: @FOLDER@
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install kpi and dbt
        env:
          KPI_SOURCE: ${{ vars.KPI_SOURCE }}
        run: |
          pip install @REQUIREMENTS@
      # The check never connects, so this profile needs no real credentials.
      - name: Check metrics, annotations and knowledge
        run: |
          export DBT_PROFILES_DIR="$RUNNER_TEMP"
          cat > "$DBT_PROFILES_DIR/profiles.yml" <<'END'
          @PROFILES@
          END
          dbt deps
          kpi check
