version: 2

sources:
  - name: analytics
    description: Web analytics, exported every night.
    schema: "{{ target.schema }}"
    config: &nightly
      loaded_at_field: loaded_at
      freshness:
        warn_after: {count: 36, period: hour}
        error_after: {count: 72, period: hour}
    tables:
      - name: page_sessions
        identifier: raw_page_sessions
        description: One row for each session on the site.
        columns:
          - name: postal_code
            description: Where the visitor lives.
            config: {meta: {pii: true}}

  - name: tag_manager
    description: Events that tags send from the visitor's browser.
    schema: "{{ target.schema }}"
    config: *nightly
    tables:
      - name: conversion_events
        identifier: raw_conversion_events
        description: One row each time the tag on the thank-you page fires.

  - name: crm
    description: The customer database. The server writes to it, so it doesn't depend on any tag.
    schema: "{{ target.schema }}"
    config: *nightly
    tables:
      - name: signups
        identifier: raw_signups
        description: One row for each completed sign-up form.
        columns:
          - name: email
            description: The member's address.
            config: {meta: {pii: true}}

  - name: ad_platform
    description: Reports from the ad platforms.
    schema: "{{ target.schema }}"
    config: *nightly
    tables:
      - name: campaign_days
        identifier: raw_campaign_days
        description: Clicks and cost for each campaign and day. Cost is in millionths of a yen.

  - name: search_console
    description: The search engines' reports on unpaid results.
    schema: "{{ target.schema }}"
    config: *nightly
    tables:
      - name: search_days
        identifier: raw_search_days
        description: Impressions and clicks for each day, product, category and search engine.
