# What was planted in the demo's data, and some weeks in which nothing was. The figures come from SQL on the marts.
version: 1
as_of: 2026-03-15
cases:
  - name: A landing page release
    question: why is project A's CVR down?
    verdict: localized
    segment: {channel: organic, category_name: skin_care}
    event: v4.4.0
    figures: 14.81%

  - name: A campaign's tracking breaks
    metric: cvr
    period: 2025-09-01..2025-09-07
    verdict: data_issue
    segment: {campaign_name: first_visit_coupon}
    event: ["#1342", tag manager, タグマネージャー]
    figures: 13.02%

  - name: Project B's campaign floods project A
    metric: cvr
    area: project_a
    period: 2025-10-20..2025-10-26
    verdict: localized
    segment: {channel: social}
    event: [step challenge, 歩数チャレンジ]
    figures: 12.65%

  - name: A flu wave
    question: 1月26日の週に訪問数が増えたのはなぜ？
    verdict: localized
    segment: {category_name: cold_and_flu}
    event: [インフルエンザ, influenza]
    figures: 12726

  - name: New Year
    metric: visits
    period: 2025-12-29..2026-01-04
    verdict: seasonal
    figures: 6111

  - name: The loader drops a day
    question: what happened to conversions on July 16, 2025?
    verdict: data_issue

  - {name: A quiet week in June, metric: cvr, period: 2025-06-09..2025-06-15, verdict: no_change, segment: none}
  - {name: A quiet week in November, metric: visits, period: 2025-11-10..2025-11-16, verdict: no_change, segment: none}
  - {name: A quiet week in December, metric: revenue, period: 2025-12-08..2025-12-14, verdict: no_change, segment: none}
  - {name: A quiet week in February, metric: cpa, period: 2026-02-16..2026-02-22, verdict: no_change, segment: none}
  - name: Project B during project A's release
    question: is project B's CVR down last week?
    verdict: no_change
    segment: none

  - name: A plain figure
    question: what was revenue in February 2026?
    figures: 27589000
