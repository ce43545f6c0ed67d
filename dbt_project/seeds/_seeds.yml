version: 2

seeds:
  - name: revenue_budget_fy2025
    description: Finance's sheet for April 2025 to March 2026, in thousands of yen. Use fct_budget for analysis.
    config:
      meta:
        grain: [product, region]
