kpi_demo:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: demo.duckdb
      threads: 2
      config_options:
        autoinstall_known_extensions: false

    postgres:
      type: postgres
      host: "{{ env_var('KPI_DEMO_PG_HOST', '127.0.0.1') }}"
      port: "{{ env_var('KPI_DEMO_PG_PORT', '5432') | as_number }}"
      user: "{{ env_var('KPI_DEMO_PG_USER', 'postgres') }}"
      password: "{{ env_var('KPI_DEMO_PG_PASSWORD', '') }}"
      dbname: "{{ env_var('KPI_DEMO_PG_DATABASE', 'postgres') }}"
      schema: "{{ env_var('KPI_DEMO_SCHEMA', 'kpi_demo') }}"
      threads: 2

    # The defaults suit an emulator on this machine. For the real service, set the project, the endpoint
    # (https://bigquery.googleapis.com) and a token from `gcloud auth print-access-token`.
    bigquery:
      type: bigquery
      method: oauth-secrets
      token: "{{ env_var('KPI_DEMO_BQ_TOKEN', 'emulator') }}"
      project: "{{ env_var('KPI_DEMO_BQ_PROJECT', 'kpi-demo') }}"
      dataset: "{{ env_var('KPI_DEMO_SCHEMA', 'kpi_demo') }}"
      api_endpoint: "{{ env_var('KPI_DEMO_BQ_ENDPOINT', 'http://127.0.0.1:19050') }}"
      threads: 2
