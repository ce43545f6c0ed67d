# Questions in Japanese, and how each should be read. Model-written and model-labelled.
version: 1
as_of: 2026-03-15
cases:
  - question: プロジェクトAのCVRが下がっているんだけど、なぜ？
    metric: cvr
    area: project_a
  - question: 先週のＣＶＲ、なんで落ちた？
    metric: cvr
    period: 2026-03-09..2026-03-15
  - question: お疲れ様です。先月の売上が減少した要因を教えていただけますでしょうか。
    metric: revenue
    period: 2026-02
  - question: 7/16のCV数がゼロなんだけど
    metric: conversions
    period: 2025-07-16
  - question: １月２６日〜２月１日のアクセス数が急増した理由は？
    metric: visits
    period: 2026-01-26..2026-02-01
  - question: 昨日セッション減ってない？
    metric: visits
    period: 2026-03-15
  - question: 今月のCPA、先月と比べて高いのはなぜ
    metric: cpa
    period: 2026-03-01..2026-03-15
    baseline: 2026-02
  - question: 習慣アプリの会員登録数が1月上旬に落ち込んだ原因を調べて
    metric: crm_signups
    area: project_b
    period: 2026-01-01..2026-01-10
  - question: iOSの直帰率がじわじわ上がってる気がする
    metric: bounce_rate
    filter: {visit__device: ios}
  - question: 自然検索のコンバージョン率低下の原因、3/9から3/15で
    metric: cvr
    period: 2026-03-09..2026-03-15
    filter: {visit__channel: organic}
  - question: PJ-A クリック率 前週比 悪化 理由
    metric: search_ctr
    area: project_a
    period: 2026-03-09..2026-03-15
    baseline: 2026-03-02..2026-03-08
  - question: 2025年10〜12月の売上高が伸びた背景を知りたいです
    metric: revenue
    period: 2025-10-01..2025-12-31
  - question: 2月のUUが前年同月比で減っているのはどうして？
    metric: unique_users
    period: 2026-02
    baseline: 2025-02
  - question: 初回クーポンのCV率、9月1日から7日まで異常に低いんですが計測壊れてます？
    metric: cvr
    period: 2025-09-01..2025-09-07
    filter: {campaign__campaign_name: first_visit_coupon}
  - question: 直近30日で広告費が増えた要因は
    metric: ad_cost
    period: 2026-02-14..2026-03-15
  - question: 関西の客単価が先月下がったのはなぜですか
    metric: average_order_value
    period: 2026-02
    filter: {visit__region: kansai}
  - question: スキンケアのAndroidの訪問数、先週なんで減ったん？
    metric: visits
    period: 2026-03-09..2026-03-15
    filter: {category__category_name: skin_care, visit__device: android}
  - question: 売り上げ落ちてるのなんで
    metric: revenue
  - question: ﾌﾟﾛｼﾞｪｸﾄBのｺﾝﾊﾞｰｼﾞｮﾝが減った理由
    metric: conversions
    area: project_b
  - question: 年末年始に流入数が落ちたのは例年通り？
    metric: visits
    period: 2025-12-29..2026-01-04
  - question: 10月20日の週のクリック単価について説明して
    metric: cpc
    period: 2025-10-20..2025-10-26
  - question: 1月下旬にGoogleの表示回数が跳ねたのはなぜ？
    metric: search_impressions
    period: 2026-01-21..2026-01-31
    filter: {search__engine: google}
  - question: SNS以外のCVRは10/20〜10/26に下がった？
    metric: cvr
    period: 2025-10-20..2025-10-26
    excluding: {visit__channel: social}
  - question: 最近、滞在時間が短くなっているようなのですが
    metric: median_visit_seconds
  - question: 先週の火曜、CVが少なかったのはなぜ
    metric: conversions
    period: 2026-03-10
  - question: 年額プランの売上、11月に比べて12月はどうして変わった？
    metric: revenue
    period: 2025-12
    baseline: 2025-11
    filter: {conversion__plan: annual}
  - question: 3月5日以降、リスティング経由のコンバージョン数がおかしい
    metric: conversions
    period: 2026-03-05..2026-03-15
    filter: {visit__channel: paid_search}
  - question: ここ2週間で申込率が悪化している件、原因わかりますか？
    metric: cvr_from_crm
    period: 2026-03-02..2026-03-15
  - question: 先週のCV減、どのチャネルが原因？
    metric: conversions
    period: 2026-03-09..2026-03-15
    by: visit__channel
  - question: 週末のアクセスが弱かった理由
    metric: visits
    period: 2026-03-14..2026-03-15
  - question: PCのコンバーション率が下がってる
    metric: cvr
    filter: {visit__device: desktop}
  - question: 令和7年10月にプロジェクトＢの獲得単価が倍になったのはなぜでしょうか
    metric: cpa
    area: project_b
    period: 2025-10
  - question: 先々週ヤフーの検索クリック数が2割減ったんだけど何があった？
    metric: search_clicks
    period: 2026-03-02..2026-03-08
    filter: {search__engine: yahoo}
  - question: iOSとAndroidの直帰率、過去7日間で何か変化ある？
    metric: bounce_rate
    period: 2026-03-09..2026-03-15
    filter: {visit__device: [ios, android]}
  - question: 今年の売上が去年の同じ時期より低いのはなぜ
    metric: revenue
    period: 2026-01-01..2026-03-15
    baseline: 2025-01-01..2025-03-15
  - question: 去年の五月にユーザー数が減ったのは何故？
    metric: unique_users
    period: 2025-05
  - question: 2月12日のメール経由の訪問数が凹んでる
    metric: visits
    period: 2026-02-12
    filter: {visit__channel: email}
  - question: オンライン相談のオーガニックCVが今週ぜんぜん取れてない
    metric: organic_conversions
    area: project_a
    period: 2026-03-09..2026-03-15
  - question: 前四半期の広告費控除後売上が悪かった理由を分析してください
    metric: revenue_after_ads
    period: 2025-10-01..2025-12-31
  - question: プロジェクトAのCVR低下をデバイス別に見て
    metric: cvr
    area: project_a
    by: visit__device
  - question: インフルの記事のCTR、2026/1/26-2026/2/1に動いた理由
    metric: search_ctr
    period: 2026-01-26..2026-02-01
    filter: {category__category_name: cold_and_flu}
  - question: 訪問数は変わらないのに、先週売上が落ちたのはなぜ？
    metric: revenue
    period: 2026-03-09..2026-03-15
  - question: 9月にCVRが51%から5%になったのはなんで？
    metric: cvr
    period: 2025-09
  - question: 関東を除くCV数、月初から低調なのはなぜ
    metric: conversions
    period: 2026-03-01..2026-03-15
    excluding: {visit__region: kanto}
  - question: 一昨日の売上やばくない？
    metric: revenue
    period: 2026-03-14
  - question: 明日の定例で報告したいので、腰痛カテゴリのCVRが2月に落ちた理由をまとめてほしい
    metric: cvr
    period: 2026-02
    filter: {category__category_name: back_pain}
  - question: 北海道で1月最終週にセッション数が増えたわけ
    metric: visits
    period: 2026-01-26..2026-02-01
    filter: {visit__region: hokkaido}
  - question: 数字が悪いんだけど、なんで？
    asks: true
  - question: クリック数が減った理由は？
    asks: true
  - question: プロジェクトA、どうなってる？
    asks: true
  - question: 先月の解約率が上がったのはなぜ？
    asks: true
  - question: 沖縄のCVRが下がったのはなぜ？
    asks: true
  - question: リニューアル後に売上が落ちた理由
    asks: true
  - question: プロジェクトCのCVRが低いのはなぜ
    asks: true
  - question: 単価が上がってるのはなぜ？
    asks: true
  - question: 新規ユーザーのCVRが下がった原因は？
    asks: true
