# Questions in English, and how each should be read. Model-written and model-labelled.
version: 1
as_of: 2026-03-15
cases:
  - question: why is project A's CVR down?
    metric: cvr
    area: project_a
  - question: cvr drop last week??
    metric: cvr
    period: 2026-03-09..2026-03-15
  - question: 'Hey, quick one: conversion rate for online consultations looks off since last Monday, any idea what''s going on'
    metric: cvr
    area: project_a
    period: 2026-03-09..2026-03-15
  - question: what happened to revenue in February
    metric: revenue
    period: 2026-02
  - question: Can you explain the spike in traffic between Jan 26 and Feb 1?
    metric: visits
    period: 2026-01-26..2026-02-01
  - question: why did conversoins tank on July 16
    metric: conversions
    period: 2025-07-16
  - question: sessions down yesterday - why
    metric: visits
    period: 2026-03-15
  - question: Why is CPA so high this month compared to last month?
    metric: cpa
    period: 2026-03-01..2026-03-15
    baseline: 2026-02
  - question: habit app signups fell off a cliff in the first week of January, what gives
    metric: crm_signups
    area: project_b
    period: 2026-01-01..2026-01-07
  - question: Our bounce rate on iOS is creeping up. Thoughts?
    metric: bounce_rate
    filter: {visit__device: ios}
  - question: root cause for the organic CVR decline, 3/9-3/15
    metric: cvr
    period: 2026-03-09..2026-03-15
    filter: {visit__channel: organic}
  - question: PJ-A CTR wow
    metric: search_ctr
    area: project_a
    period: 2026-03-09..2026-03-15
    baseline: 2026-03-02..2026-03-08
  - question: I'm presenting to the execs tomorrow and need to know why sales dipped in Q4 2025
    metric: revenue
    period: 2025-10-01..2025-12-31
  - question: why are unique visitors lower than the same week last year?
    metric: unique_users
    period: 2026-03-09..2026-03-15
    baseline: 2025-03-10..2025-03-16
  - question: Did something break with the first visit coupon campaign's conversion rate Sep 1-7?
    metric: cvr
    period: 2025-09-01..2025-09-07
    filter: {campaign__campaign_name: first_visit_coupon}
  - question: ad spend went up over the past 30 days. what drove it
    metric: ad_cost
    period: 2026-02-14..2026-03-15
  - question: What's behind the AOV change in Kansai last month?
    metric: average_order_value
    period: 2026-02
    filter: {visit__region: kansai}
  - question: why did skincare visits drop on android last week
    metric: visits
    period: 2026-03-09..2026-03-15
    filter: {category__category_name: skin_care, visit__device: android}
  - question: WHY IS REVENUE DOWN
    metric: revenue
  - question: revnue down for project b??
    metric: revenue
    area: project_b
  - question: Is the drop in visits over New Year's normal?
    metric: visits
    period: 2025-12-29..2026-01-04
  - question: explain cost per click for the week of October 20
    metric: cpc
    period: 2025-10-20..2025-10-26
  - question: How come Google impressions jumped in late January?
    metric: search_impressions
    period: 2026-01-21..2026-01-31
    filter: {search__engine: google}
  - question: CVR excluding social traffic, Oct 20 to Oct 26, why down
    metric: cvr
    period: 2025-10-20..2025-10-26
    excluding: {visit__channel: social}
  - question: time on site seems shorter lately
    metric: median_visit_seconds
  - question: Why were there so few orders last Tuesday?
    metric: conversions
    period: 2026-03-10
  - question: 'revenue from annual plans, December vs November: what changed?'
    metric: revenue
    period: 2025-12
    baseline: 2025-11
    filter: {conversion__plan: annual}
  - question: Something's wrong with paid search conversions since March 5th
    metric: conversions
    period: 2026-03-05..2026-03-15
    filter: {visit__channel: paid_search}
  - question: could you look into why the sign-up rate slipped over the last two weeks? thanks!
    metric: cvr_from_crm
    period: 2026-03-02..2026-03-15
  - question: visits 2026-01-26..2026-02-01 cold_and_flu
    metric: visits
    period: 2026-01-26..2026-02-01
    filter: {category__category_name: cold_and_flu}
  - question: which channel is responsible for last week's fall in conversions?
    metric: conversions
    period: 2026-03-09..2026-03-15
    by: visit__channel
  - question: Traffic was weak over the weekend. Why?
    metric: visits
    period: 2026-03-14..2026-03-15
  - question: why's the conv rate down on desktop
    metric: cvr
    filter: {visit__device: desktop}
  - question: Project B CPA doubled in October 2025, help me understand
    metric: cpa
    area: project_b
    period: 2025-10
  - question: We lost 20% of our search clicks on Yahoo two weeks ago, what happened?
    metric: search_clicks
    period: 2026-03-02..2026-03-08
    filter: {search__engine: yahoo}
  - question: bounce rate for ios and android, last 7 days - anything unusual?
    metric: bounce_rate
    period: 2026-03-09..2026-03-15
    filter: {visit__device: [ios, android]}
  - question: Why is year-to-date revenue behind last year?
    metric: revenue
    period: 2026-01-01..2026-03-15
    baseline: 2025-01-01..2025-03-15
  - question: The women's health category isn't getting as many sessions as it did in January. What happened in February?
    metric: visits
    period: 2026-02
    baseline: 2026-01
    filter: {category__category_name: womens_health}
  - question: May I ask why UU went down in May?
    metric: unique_users
    period: 2025-05
  - question: what caused the dip in email traffic on 12 Feb
    metric: visits
    period: 2026-02-12
    filter: {visit__channel: email}
  - question: organic conversions for project a are way below forecast this week
    metric: organic_conversions
    area: project_a
    period: 2026-03-09..2026-03-15
  - question: Why did revenue after ads go negative last quarter?
    metric: revenue_after_ads
    period: 2025-10-01..2025-12-31
  - question: break down the CVR drop by device for project A
    metric: cvr
    area: project_a
    by: visit__device
  - question: click through rate on the flu pages from 26th January through 1st February - why the change
    metric: search_ctr
    period: 2026-01-26..2026-02-01
    filter: {category__category_name: cold_and_flu}
  - question: Visits are flat, so why did revenue fall last week?
    metric: revenue
    period: 2026-03-09..2026-03-15
  - question: why did CVR go from 51% to 5% in September?
    metric: cvr
    period: 2025-09
  - question: conversions outside Kanto, month to date, why so low
    metric: conversions
    period: 2026-03-01..2026-03-15
    excluding: {visit__region: kanto}
  - question: Why are the numbers down?
    asks: true
  - question: why are clicks down
    asks: true
  - question: what's wrong with project A?
    asks: true
  - question: Why did churn go up last month?
    asks: true
  - question: why is CVR down in Okinawa?
    asks: true
  - question: Why did revenue drop after the redesign?
    asks: true
  - question: why is project C's conversion rate down
    asks: true
  - question: why did visits fall on February 30?
    asks: true
  - question: Why is CVR down for new users?
    asks: true
