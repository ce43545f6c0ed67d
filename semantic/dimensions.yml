version: 2

# Every source of facts joins to these, so a change can be followed from one source to another.
semantic_models:
  - name: products
    description: The company's products.
    model: ref('dim_products')
    entities:
      - {name: product, type: primary, expr: product_id}
    dimensions:
      - name: product_name
        type: categorical
        label: Product
        description: project_a sells online consultations, and project_b is a habit coaching app.
        config: {meta: {aliases: [プロダクト, 事業]}}

  - name: categories
    description: Health topics.
    model: ref('dim_categories')
    entities:
      - {name: category, type: primary, expr: category_id}
    dimensions:
      - name: category_name
        type: categorical
        label: Category
        description: The health topic of the landing page.
        config: {meta: {aliases: [topic, カテゴリ, カテゴリー]}}

  - name: campaigns
    description: Paid campaigns.
    model: ref('dim_campaigns')
    entities:
      - {name: campaign, type: primary, expr: campaign_id}
    dimensions:
      - name: campaign_name
        type: categorical
        label: Campaign
        description: The paid campaign. NULL for unpaid traffic.
        config: {meta: {aliases: [キャンペーン]}}
