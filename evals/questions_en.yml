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
    period: 2025-12-29..2026-01-04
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
    period: 2025-12-29..2026-01-03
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
  - question: Morning! Dashboard says project A conversions are way off last week. Can you dig in?
    metric: conversions
    area: project_a
    period: 2026-03-09..2026-03-15
  - question: what's driving the revenue softness in Feb?
    metric: revenue
    period: 2026-02
  - question: Leadership is asking about the CVR dip. What do I tell them?
    metric: cvr
  - question: Did we actually lose traffic last week or is it just noise?
    metric: visits
    period: 2026-03-09..2026-03-15
  - question: need an RCA on bounce rate, android, Mar 2 - Mar 8
    metric: bounce_rate
    period: 2026-03-02..2026-03-08
    filter: {device: android}
  - question: Any clue why cost per acquisition blew up the first week of September?
    metric: cpa
    period: 2025-09-01..2025-09-07
  - question: Sales took a hit on Christmas Day, how come?
    metric: revenue
    period: 2025-12-25
  - question: We saw a bump in sessions from Tohoku in January. Where did it come from?
    metric: visits
    period: 2026-01
    filter: {region: tohoku}
  - question: help me figure out why the habit app's AOV shrank in December
    metric: average_order_value
    area: project_b
    period: 2025-12
  - question: CTR on Google has been sliding for three weeks. why
    metric: search_ctr
    period: 2026-02-23..2026-03-15
    filter: {engine: google}
  - question: Why did we get fewer signups in February than in January?
    metric: crm_signups
    period: 2026-02
    baseline: 2026-01
  - question: is the conversion rate drop real or a tracking bug?
    metric: cvr
  - question: Compare ad spend in Q3 2025 with Q2 2025 and explain the gap
    metric: ad_cost
    period: 2025-07-01..2025-09-30
    baseline: 2025-04-01..2025-06-30
  - question: How many visits did we have yesterday?
    metric: visits
    period: 2026-03-15
  - question: give me revenue by region for last month
    metric: revenue
    period: 2026-02
    by: region
  - question: What's up with desktop CVR on Friday?
    metric: cvr
    period: 2026-03-13
    filter: {device: desktop}
  - question: "@kpi why'd orders crater on 7/16/2025"
    metric: conversions
    period: 2025-07-16
  - question: Unique users are trending down month over month in February, what's the story
    metric: unique_users
    period: 2026-02
    baseline: 2026-01
  - question: Why is the step challenge campaign's CPC getting more expensive?
    metric: cpc
    filter: {campaign_name: step_challenge}
  - question: tl;dr on why direct traffic rose w/c 26 Jan
    metric: visits
    period: 2026-01-26..2026-02-01
    filter: {channel: direct}
  - question: What explains the jump in impressions for sleep content in November 2025?
    metric: search_impressions
    period: 2025-11
    filter: {category_name: sleep}
  - question: Ignoring paid search, did conversions fall last week?
    metric: conversions
    period: 2026-03-09..2026-03-15
    excluding: {channel: paid_search}
  - question: We missed our revenue target in January. What went wrong?
    metric: revenue
    period: 2026-01
  - question: Why is the bounce rate worse in Kyushu and Hokkaido this month?
    metric: bounce_rate
    period: 2026-03-01..2026-03-15
    filter: {region: [kyushu, hokkaido]}
  - question: monthly plan revenue dropped in the second half of February - reasons?
    metric: revenue
    period: 2026-02-16..2026-02-28
    filter: {plan: monthly}
  - question: Could the March 7 release have hurt project A's conversion rate last week?
    metric: cvr
    area: project_a
    period: 2026-03-09..2026-03-15
  - question: what changed in visits between the 1st and the 10th of December
    metric: visits
    period: 2025-12-01..2025-12-10
  - question: Why are we spending more on ads this year?
    metric: ad_cost
    period: 2026-01-01..2026-03-15
  - question: "PJ-B: sessions, last 14 days vs the 14 days before. Why lower?"
    metric: visits
    area: project_b
    period: 2026-03-02..2026-03-15
    baseline: 2026-02-16..2026-03-01
  - question: i dont get why cvr is so bad on ios
    metric: cvr
    filter: {device: ios}
  - question: Show me CPA per campaign for October
    metric: cpa
    period: 2025-10
    by: campaign_name
  - question: Revenue YoY for December looks weak, please investigate
    metric: revenue
    period: 2025-12
    baseline: 2024-12
  - question: Which device is dragging down the conversion rate?
    metric: cvr
    by: device
  - question: why so many bounces 3 days ago
    metric: bounces
    period: 2026-03-13
  - question: Did nutrition pages convert worse in Feb? CVR seems low
    metric: cvr
    period: 2026-02
    filter: {category_name: nutrition}
  - question: Walk me through the decline in paid conversions from Sept 1st to Sept 7th
    metric: paid_conversions
    period: 2025-09-01..2025-09-07
  - question: Finance flagged that contribution margin deteriorated in Nov. Root cause pls
    metric: revenue_after_ads
    period: 2025-11
  - question: What were sales on Black Friday 2025?
    metric: revenue
    period: 2025-11-28
  - question: the email channel's conversion rate has tanked since the start of March
    metric: cvr
    period: 2026-03-01..2026-03-15
    filter: {channel: email}
  - question: "Not revenue, I mean visits: why were they down in August?"
    metric: visits
    period: 2025-08
  - question: Anything odd about search CTR for back pain in the past month?
    metric: search_ctr
    period: 2026-02-16..2026-03-15
    filter: {category_name: back_pain}
  - question: why did organic traffic to project A go up in H2 2025
    metric: visits
    area: project_a
    period: 2025-07-01..2025-12-31
    filter: {channel: organic}
  - question: weekly visits by channel for February please
    metric: visits
    period: 2026-02
    by: metric_time__week, channel
  - question: Visit duration got shorter the week before last. Do we know why?
    metric: median_visit_seconds
    period: 2026-03-02..2026-03-08
  - question: Why did AOV rise in 2025 compared with 2024?
    metric: average_order_value
    period: 2025-01-01..2025-12-31
    baseline: 2024-01-01..2024-12-31
  - question: CVR's down 2pts on non-organic traffic. What's the cause?
    metric: cvr
    excluding: {channel: organic}
  - question: whats the reason for the surge in social sessions oct 20-26
    metric: visits
    period: 2025-10-20..2025-10-26
    filter: {channel: social}
  - question: Is the Yahoo click-through rate okay?
    metric: search_ctr
    filter: {engine: yahoo}
  - question: Why's retention down?
    asks: true
  - question: Why is CVR lower on tablets?
    asks: true
  - question: why did revenue fall in Osaka last week
    asks: true
  - question: Why has the rate dropped?
    asks: true
  - question: Why are conversions down among returning customers?
    asks: true
  - question: why is NPS dropping for project B
    asks: true
  - question: Why did visits spike during the TV campaign?
    asks: true
  - question: Why is cart abandonment rate up this week?
    asks: true
  - question: why is revenue per user down
    asks: true
  - question: Why did Facebook CPC go up?
    asks: true
  - question: Hey, our weekly business review is in an hour and I still can't explain last week's revenue number
    metric: revenue
    period: 2026-03-09..2026-03-15
  - question: So conversions on Android basically evaporated on Wednesday. Ideas?
    metric: conversions
    period: 2026-03-11
    filter: {device: android}
  - question: What's the deal with project B's ad spend in October?
    metric: ad_cost
    area: project_b
    period: 2025-10
  - question: Can we attribute February's lower AOV to anything specific?
    metric: average_order_value
    period: 2026-02
  - question: Search impressions ticked up in mid-January, is that the flu?
    metric: search_impressions
    period: 2026-01-11..2026-01-20
  - question: I'd love to understand the Kansai sign-ups trend break around Feb 10
    metric: crm_signups
    period: 2026-02-10
    filter: {region: kansai}
  - question: CPA is through the roof for symptom search this quarter
    metric: cpa
    period: 2026-01-01..2026-03-15
    filter: {campaign_name: symptom_search}
  - question: Should I be worried about yesterday's bounce rate?
    metric: bounce_rate
    period: 2026-03-15
  - question: pls check why UU dipped 2025-08-13 ~ 2025-08-16
    metric: unique_users
    period: 2025-08-13..2025-08-16
  - question: Was last month's traffic decline broad-based or concentrated somewhere?
    metric: visits
    period: 2026-02
  - question: Where did the extra sessions come from on October 22nd?
    metric: visits
    period: 2025-10-22
  - question: Revenue for single purchases is soft versus last year, last 30 days
    metric: revenue
    period: 2026-02-14..2026-03-15
    baseline: 2025-02-14..2025-03-15
    filter: {plan: single}
  - question: How did CVR do in the week ending March 8?
    metric: cvr
    period: 2026-03-02..2026-03-08
  - question: Total ad cost for 2025 by campaign
    metric: ad_cost
    period: 2025-01-01..2025-12-31
    by: campaign_name
  - question: Why the sudden jump in cost per click on the habit search campaign?
    metric: cpc
    filter: {campaign_name: habit_search}
  - question: Conversion rate, everything except desktop, since Feb 20 - what moved it?
    metric: cvr
    period: 2026-02-20..2026-03-15
    excluding: {device: desktop}
  - question: Our investors want to know why Q4 sales beat Q3
    metric: revenue
    period: 2025-10-01..2025-12-31
    baseline: 2025-07-01..2025-09-30
  - question: is the drop in organic conversions a mix shift or a rate change
    metric: organic_conversions
  - question: Hmm, visits from email look like they halved on the 5th
    metric: visits
    period: 2026-03-05
    filter: {channel: email}
  - question: Traffic is fine but orders aren't. What happened last week?
    metric: conversions
    period: 2026-03-09..2026-03-15
  - question: Why does the acne content have such a poor CTR lately?
    metric: search_ctr
    filter: {category_name: skin_care}
  - question: summarise what happened to PJ-A revenue over the last six weeks
    metric: revenue
    area: project_a
    period: 2026-02-02..2026-03-15
  - question: Which categories grew visits the most in January?
    metric: visits
    period: 2026-01
    by: category_name
  - question: January's CVR was great. February's wasn't. Why?
    metric: cvr
    period: 2026-02
    baseline: 2026-01
  - question: Why did ad clicks stop on Sunday?
    metric: ad_clicks
    period: 2026-03-15
  - question: daily signups since the beginning of the month
    metric: crm_signups
    period: 2026-03-01..2026-03-15
    by: metric_time__day
  - question: Can you sanity check the Nov 3 revenue figure? It feels too high.
    metric: revenue
    period: 2025-11-03
  - question: We changed the checkout on Feb 2. Why was the conversion rate down the week of Feb 9?
    metric: cvr
    period: 2026-02-09..2026-02-15
  - question: time on site for iPhone users has gone down, what could be causing it
    metric: median_visit_seconds
    filter: {device: ios}
  - question: Bounces in Chubu doubled overnight on 14 Jan 2026!!
    metric: bounces
    period: 2026-01-14
    filter: {region: chubu}
  - question: Is it seasonality or did we break something? Sessions, Dec 29 to Jan 4.
    metric: visits
    period: 2025-12-29..2026-01-04
  - question: MTD revenue is behind, why
    metric: revenue_month_to_date
  - question: why is LTV declining
    asks: true
  - question: Why did CVR drop for logged-in users?
    asks: true
  - question: What happened?
    asks: true
  - question: Why are Safari sessions down?
    asks: true
  - question: Why is revenue down in the evenings?
    asks: true
  - question: Why is checkout completion down on iOS?
    asks: true
  - question: How come first-time buyers' AOV fell?
    asks: true
  - question: Why did visits fall between the two campaigns?
    asks: true
