name: nyc_flights
version: 1.0.0
profile: nyc_flights

models:
  nyc_flights:
    +materialized: table

flags:
  send_anonymous_usage_stats: false
