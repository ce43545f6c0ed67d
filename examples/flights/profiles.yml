nyc_flights:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: flights.duckdb
      threads: 2
      config_options:
        autoinstall_known_extensions: false
