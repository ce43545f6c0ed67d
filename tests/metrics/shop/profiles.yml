shop:
  target: dev
  outputs:
    dev: {type: duckdb, path: shop.duckdb, config_options: {autoinstall_known_extensions: false}}
