version: 2

semantic_models:
  - name: search
    description: The site in unpaid search results.
    model: ref('fct_search')
    defaults: {agg_time_dimension: search_date}
    primary_entity: search
    entities:
      - {name: product, type: foreign, expr: product_id}
      - {name: category, type: foreign, expr: category_id}
    dimensions:
      - {name: search_date, type: time, type_params: {time_granularity: day}}
      - name: engine
        type: categorical
        label: Search engine
        description: Whose results page it was.
        config: {meta: {aliases: [検索エンジン]}}
    measures:
      - {name: impression_count, agg: sum, expr: impressions}
      - {name: search_click_count, agg: sum, expr: clicks}

metrics:
  - name: search_impressions
    label: Search impressions
    description: Times that the site was shown in unpaid search results. It follows what people search for.
    type: simple
    type_params: {measure: impression_count}
    config:
      meta:
        aliases: [impressions, 表示回数, インプレッション]
        good_direction: up
        owner: seo

  - name: search_clicks
    label: Search clicks
    description: Clicks on the site in unpaid search results.
    type: simple
    type_params: {measure: search_click_count}
    config:
      meta:
        aliases: [organic clicks, 検索クリック数]
        good_direction: up
        companions: [search_impressions, search_ctr]
        owner: seo

  - name: search_ctr
    label: Search CTR
    description: Search clicks per impression. It follows a page's rank, title and snippet.
    type: ratio
    type_params: {numerator: search_clicks, denominator: search_impressions}
    config:
      meta:
        aliases: [CTR, click-through rate, クリック率, 検索CTR]
        unit: percent
        good_direction: up
        companions: [search_impressions, organic_conversions]
        owner: seo
