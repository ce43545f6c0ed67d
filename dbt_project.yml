# The dbt package `kpi`. Under the profile kpi_demo it is also the demo project; a project that
# installs the package has a profile of its own, and so gets the macros and nothing else.
name: kpi
version: 0.1.0
profile: kpi_demo
require-dbt-version: ">=1.7.0"

macro-paths: "{{ (['macros', 'dbt_project/macros'] if target.profile_name == 'kpi_demo' else ['macros']) | as_native }}"
model-paths: "{{ (['dbt_project/models', 'semantic'] if target.profile_name == 'kpi_demo' else []) | as_native }}"
test-paths: "{{ (['dbt_project/tests'] if target.profile_name == 'kpi_demo' else []) | as_native }}"
analysis-paths: []
seed-paths: "{{ (['dbt_project/seeds'] if target.profile_name == 'kpi_demo' else []) | as_native }}"
snapshot-paths: []

flags:
  send_anonymous_usage_stats: false
