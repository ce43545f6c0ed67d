version: 2

semantic_models:
  - name: flights
    model: ref('fct_flights')
    defaults: {agg_time_dimension: flight_date}
    entities:
      - {name: flight, type: primary, expr: flight_id}
      - {name: airline, type: foreign, expr: airline_code}
      - {name: airport, type: foreign, expr: airport_code}
    dimensions:
      - {name: flight_date, type: time, type_params: {time_granularity: day}}
      - {name: destination, type: categorical, label: Destination}
      - {name: time_of_day, type: categorical, label: Time of day}
    measures:
      - {name: scheduled_count, agg: count, expr: flight_id}
      - {name: cancelled_count, agg: sum_boolean, expr: is_cancelled}
      - {name: on_time_count, agg: sum_boolean, expr: arrival_delay_minutes < 15}
      - {name: mean_departure_delay, agg: average, expr: departure_delay_minutes}
      - {name: aircraft_count, agg: count_distinct, expr: tail_number}

  - name: weather
    model: ref('fct_weather')
    defaults: {agg_time_dimension: weather_date}
    primary_entity: observation
    entities:
      - {name: airport, type: foreign, expr: airport_code}
    dimensions:
      - {name: weather_date, type: time, type_params: {time_granularity: day}}
    measures:
      - {name: mean_precipitation, agg: average, expr: precipitation_inches}
      - {name: low_visibility_hour_count, agg: sum, expr: low_visibility_hours}

  - name: airlines
    model: ref('dim_airlines')
    entities:
      - {name: airline, type: primary, expr: airline_code}
    dimensions:
      - {name: airline_name, type: categorical, label: Airline}

  - name: airports
    model: ref('dim_airports')
    entities:
      - {name: airport, type: primary, expr: airport_code}
    dimensions:
      - {name: origin, type: categorical, label: Origin, expr: airport_code}

metrics:
  - name: flights
    label: Scheduled flights
    description: Departures that were scheduled, including those later cancelled.
    type: simple
    type_params: {measure: scheduled_count}
    config:
      meta: {aliases: [departures, 便数], good_direction: up, owner: network planning}

  - name: cancellations
    label: Cancellations
    description: Scheduled flights that never left.
    type: simple
    type_params: {measure: cancelled_count}
    config:
      meta:
        aliases: [cancelled flights, canceled flights, 欠航, 欠航数]
        good_direction: down
        companions: [flights, precipitation, low_visibility_hours]
        owner: operations

  - name: cancellation_rate
    label: Cancellation rate
    description: The share of scheduled flights that never left.
    type: ratio
    type_params: {numerator: cancellations, denominator: flights}
    config:
      meta:
        aliases: [欠航率]
        unit: percent
        good_direction: down
        companions: [precipitation, low_visibility_hours]
        owner: operations

  - name: on_time_arrivals
    label: On-time arrivals
    description: Flights that arrived less than 15 minutes late.
    type: simple
    type_params: {measure: on_time_count}
    config:
      meta: {aliases: [定時到着数], good_direction: up, owner: operations}

  - name: on_time_rate
    label: On-time rate
    description: On-time arrivals per scheduled flight, so a cancellation counts against it.
    type: ratio
    type_params: {numerator: on_time_arrivals, denominator: flights}
    config:
      meta:
        aliases: [punctuality, on-time performance, 定時率]
        unit: percent
        good_direction: up
        companions: [cancellation_rate, departure_delay]
        owner: operations

  - name: departure_delay
    label: Average departure delay
    description: Minutes after the scheduled time, over the flights that left. Early ones count as negative.
    type: simple
    type_params: {measure: mean_departure_delay}
    config:
      meta:
        aliases: [delay, delays, 遅延, 出発遅延]
        unit: min
        good_direction: down
        companions: [precipitation, low_visibility_hours]
        owner: operations

  - name: aircraft
    label: Aircraft in use
    description: Distinct aircraft that were assigned to a flight.
    type: simple
    type_params: {measure: aircraft_count}
    config:
      meta: {aliases: [planes, 機体数], owner: network planning}

  - name: precipitation
    label: Precipitation
    description: Inches of rain, and of snow as water, per airport and day.
    type: simple
    type_params: {measure: mean_precipitation}
    config:
      meta: {aliases: [rain, rainfall, 降水量], unit: in, owner: operations}

  - name: low_visibility_hours
    label: Low-visibility hours
    description: Hours with visibility under three miles, added up over the airports.
    type: simple
    type_params: {measure: low_visibility_hour_count}
    config:
      meta: {aliases: [fog, 視界不良時間], unit: h, good_direction: down, owner: operations}
