"""A chain of stores. One model has Japanese names, and the others have romaji names with Japanese descriptions."""

from tests.adoption.businesses import Business, Question

APRIL = "2025-04-01..2025-04-30"

RETAIL_JA = Business(
    tables={
        "m_tenpo": """
            select 'T' || i as tenpo_cd, '店' || i as tenpo_mei, pick(['関東', '関西', '九州'], i, 1) as chiiki,
                '店長' || i as tencho_shimei, 100 + upto(300, i, 2) as menseki
            from range(12) t(i)
        """,
        "t_uriage": """
            select i as denpyo_no, strftime(date '2025-01-01' + upto(180, i, 1), '%Y%m%d')::int as keijo_ymd,
                'T' || upto(12, i, 2) as tenpo_cd, upto(3000, i, 3) as kaiin_no, 1 + upto(3, i, 4) as shiharai_kbn,
                1 + upto(5, i, 5) as suryo, 500 + upto(9000, i, 6) as uriage_kingaku, 200 + upto(3000, i, 7) as genka,
                (r(i, 8) < 0.03)::int as henpin_flg, pick([8, 10], i, 9) as zeiritsu
            from range(12000) t(i)
        """,
        "zaiko": """
            select date '2025-03-01' + d::int as "基準日", 'T' || s as "店舗コード", 'S' || p as "商品コード",
                (200 + 150 * sin(d / 14 + s + p))::int as "在庫数", upto(20, d * 1000 + s * 20 + p, 1) as "入庫数",
                weekofyear(date '2025-03-01' + d::int) as "週番号"
            from range(100) a(d), range(12) b(s), range(5) c(p)
        """,
        "yosan": """
            select 202501 + m as "年月", 'T' || s as "店舗コード", 850000 + 1000 * s as "売上予算"
            from range(12) a(m), range(12) b(s)
        """,
    },
    schema="""
version: 2
models:
  - name: m_tenpo
    description: 店舗マスタ
    columns:
      - {name: tenpo_cd, description: 店舗コード}
      - {name: tenpo_mei, description: 店舗名}
      - {name: chiiki, description: 地域}
      - {name: tencho_shimei, description: 店長氏名}
      - {name: menseki, description: 売場面積（平米）}
  - name: t_uriage
    description: 売上伝票。1 行が 1 会計。
    columns:
      - {name: denpyo_no, description: 伝票番号}
      - {name: keijo_ymd, description: 計上日}
      - {name: tenpo_cd, description: 店舗コード}
      - {name: kaiin_no, description: 会員番号}
      - {name: shiharai_kbn, description: 支払区分（1：現金、2：カード、3：電子マネー）}
      - {name: suryo, description: 数量}
      - {name: uriage_kingaku, description: 売上金額（税抜）}
      - {name: genka, description: 原価}
      - {name: henpin_flg, description: 返品フラグ}
      - {name: zeiritsu, description: 消費税率}
""",
    questions=[
        Question(
            "売上",
            "select chiiki, sum(uriage_kingaku) from t_uriage join m_tenpo using (tenpo_cd) "
            "where keijo_ymd // 100 = 202504 group by 1",
            APRIL,
            "region",
        ),
        Question("客単価", "select avg(uriage_kingaku) from t_uriage where keijo_ymd // 100 = 202504", APRIL),
        Question("粗利率", "select 1 - sum(genka) / sum(uriage_kingaku) from t_uriage"),
        Question("返品率", "select avg(henpin_flg) from t_uriage"),
        Question("在庫数", "select sum(在庫数) from zaiko where 基準日 = '2025-04-30'", APRIL),
        Question("入庫数", "select sum(入庫数) from zaiko where month(基準日) = 4", APRIL),
        Question("売上予算", "select sum(売上予算) from yosan where 年月 = 202504", APRIL),
    ],
    metrics="""
        sales_transactions sales_transaction_quantity sales_amount cost average_tax_rate returned_sales_transactions
        return_rate distinct_members gross_profit average_transaction_value items_per_order gross_margin stock_count
        received_count sales_budget
    """,
    plans={"sales_amount": "sales_budget"},
)
