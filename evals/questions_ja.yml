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
    period: 2025-12-29..2026-01-03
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
  - question: おはようございます。プロジェクトAのCV数、先週かなり落ちてますよね。調べてもらえますか
    metric: conversions
    area: project_a
    period: 2026-03-09..2026-03-15
  - question: 2月の売上が伸び悩んだ要因って何？
    metric: revenue
    period: 2026-02
  - question: 部長からCVR低下の理由を聞かれてるんだけど、どう答えればいい？
    metric: cvr
  - question: 先週の流入数の減少って誤差の範囲？
    metric: visits
    period: 2026-03-09..2026-03-15
  - question: 3/2〜3/8のAndroid直帰率、原因調査お願いします
    metric: bounce_rate
    period: 2026-03-02..2026-03-08
    filter: {device: android}
  - question: 9月第1週にCPAが高騰したのは何が原因でしょう
    metric: cpa
    period: 2025-09-01..2025-09-07
  - question: クリスマス当日の売上が凹んだのはなぜ
    metric: revenue
    period: 2025-12-25
  - question: 1月に東北からのセッションが伸びてるけど、どこから来てる？
    metric: visits
    period: 2026-01
    filter: {region: tohoku}
  - question: 習慣アプリの客単価が12月に下がった理由を深掘りしたい
    metric: average_order_value
    area: project_b
    period: 2025-12
  - question: GoogleのCTRがこの3週間ずっと右肩下がり
    metric: search_ctr
    period: 2026-02-23..2026-03-15
    filter: {engine: google}
  - question: 2月の申込数が1月より少ないのはどうして
    metric: crm_signups
    period: 2026-02
    baseline: 2026-01
  - question: CVRの下落、計測ミスの可能性ある？
    metric: cvr
  - question: 2025年7〜9月の広告費を4〜6月と比較して、差の理由を説明して
    metric: ad_cost
    period: 2025-07-01..2025-09-30
    baseline: 2025-04-01..2025-06-30
  - question: 昨日の訪問数はいくつ？
    metric: visits
    period: 2026-03-15
  - question: 先月の売上を地域別で出して
    metric: revenue
    period: 2026-02
    by: region
  - question: 金曜のデスクトップのCVR、何かあった？
    metric: cvr
    period: 2026-03-13
    filter: {device: desktop}
  - question: 【至急】2025/07/16のコンバージョンが激減している件
    metric: conversions
    period: 2025-07-16
  - question: 2月のユニークユーザーが前月比マイナスなのは何が効いてる？
    metric: unique_users
    period: 2026-02
    baseline: 2026-01
  - question: 歩数チャレンジのCPCが割高になってきた理由
    metric: cpc
    filter: {campaign_name: step_challenge}
  - question: 1/26週のダイレクト流入が増えたのなんでだっけ
    metric: visits
    period: 2026-01-26..2026-02-01
    filter: {channel: direct}
  - question: 昨年11月に睡眠カテゴリのインプレッションが伸びた背景は
    metric: search_impressions
    period: 2025-11
    filter: {category_name: sleep}
  - question: リスティング抜きで見ると先週のCVは減ってる？
    metric: conversions
    period: 2026-03-09..2026-03-15
    excluding: {channel: paid_search}
  - question: 1月の売上が未達でした。何が悪かったのでしょうか
    metric: revenue
    period: 2026-01
  - question: 今月、九州と北海道で直帰率が悪化しているのはなぜ
    metric: bounce_rate
    period: 2026-03-01..2026-03-15
    filter: {region: [kyushu, hokkaido]}
  - question: 2月後半に月額プランの売上が鈍化した理由
    metric: revenue
    period: 2026-02-16..2026-02-28
    filter: {plan: monthly}
  - question: 先週のプロジェクトAのCVR低下は3月7日のリリースのせい？
    metric: cvr
    area: project_a
    period: 2026-03-09..2026-03-15
  - question: 12月1日から10日にかけて訪問数に何が起きた？
    metric: visits
    period: 2025-12-01..2025-12-10
  - question: 今年に入ってから広告費がかさんでいるのはなぜ
    metric: ad_cost
    period: 2026-01-01..2026-03-15
  - question: PJ-Bのセッション数、直近14日間がその前の14日間より少ない理由
    metric: visits
    area: project_b
    period: 2026-03-02..2026-03-15
    baseline: 2026-02-16..2026-03-01
  - question: iOSのcvrなんでこんな悪いの
    metric: cvr
    filter: {device: ios}
  - question: 10月のキャンペーンごとのCPAを見せて
    metric: cpa
    period: 2025-10
    by: campaign_name
  - question: 12月の売上、昨対で弱いので調査をお願いいたします
    metric: revenue
    period: 2025-12
    baseline: 2024-12
  - question: CVRの足を引っ張ってるのはどのデバイス？
    metric: cvr
    by: device
  - question: 3日前に直帰数が多かったのはなぜ
    metric: bounces
    period: 2026-03-13
  - question: 栄養系のページ、2月のCVRがいまいちだった理由わかる？
    metric: cvr
    period: 2026-02
    filter: {category_name: nutrition}
  - question: 9月1日～7日の広告CV減少について経緯を整理してください
    metric: paid_conversions
    period: 2025-09-01..2025-09-07
  - question: 経理から指摘があったのですが、11月の広告費控除後売上が悪化した原因は？
    metric: revenue_after_ads
    period: 2025-11
  - question: 去年のGWの売上はいくらだった？
    metric: revenue
    period: 2025-04-29..2025-05-06
  - question: 3月に入ってメールのコンバージョン率がガタ落ち
    metric: cvr
    period: 2026-03-01..2026-03-15
    filter: {channel: email}
  - question: 売上じゃなくて訪問数のほう、8月に減ったのはなぜ？
    metric: visits
    period: 2025-08
  - question: 腰痛の検索CTR、ここ1ヶ月で変なところない？
    metric: search_ctr
    period: 2026-02-16..2026-03-15
    filter: {category_name: back_pain}
  - question: 2025年7月から12月にプロジェクトAのオーガニック流入が増えたのはなぜ
    metric: visits
    area: project_a
    period: 2025-07-01..2025-12-31
    filter: {channel: organic}
  - question: 2月の訪問数をチャネル別・週別に
    metric: visits
    period: 2026-02
    by: metric_time__week, channel
  - question: 先々週、滞在時間が縮んだ原因って分かってますか
    metric: median_visit_seconds
    period: 2026-03-02..2026-03-08
  - question: 2025年の客単価が2024年より上がった理由
    metric: average_order_value
    period: 2025-01-01..2025-12-31
    baseline: 2024-01-01..2024-12-31
  - question: オーガニック以外のCVRが2pt落ちてる。原因は？
    metric: cvr
    excluding: {channel: organic}
  - question: 10/20-26にソーシャルのセッションが爆増したわけを教えて
    metric: visits
    period: 2025-10-20..2025-10-26
    filter: {channel: social}
  - question: Yahooのクリック率、大丈夫そう？
    metric: search_ctr
    filter: {engine: yahoo}
  - question: 継続率が落ちているのはなぜ？
    asks: true
  - question: タブレットのCVRが低いのはなぜ？
    asks: true
  - question: 先週、大阪の売上が落ちた理由
    asks: true
  - question: 率が下がった原因は？
    asks: true
  - question: リピーターのCV数が減っているのはなぜ
    asks: true
  - question: プロジェクトBのNPSが下がった理由
    asks: true
  - question: テレビCMの期間に訪問数が増えたのはなぜ
    asks: true
  - question: 今週カゴ落ち率が上がったのはなぜ
    asks: true
  - question: ユーザーあたりの売上が下がった理由
    asks: true
  - question: 30代女性のCVRが下がったのはなぜ
    asks: true
  - question: すみません、先週の売上の数字がうまく説明できなくて困っています
    metric: revenue
    period: 2026-03-09..2026-03-15
  - question: 水曜にAndroidのコンバージョンがほぼ無くなってるんですが、心当たりありますか
    metric: conversions
    period: 2026-03-11
    filter: {device: android}
  - question: 10月のプロジェクトBの広告費、これどういうこと？
    metric: ad_cost
    area: project_b
    period: 2025-10
  - question: 2月の客単価ダウンって何に起因してる？
    metric: average_order_value
    period: 2026-02
  - question: 1月中旬に表示回数が微増してるのはインフルの影響？
    metric: search_impressions
    period: 2026-01-11..2026-01-20
  - question: 2月10日あたりで関西の申込数の傾向が変わった理由が知りたい
    metric: crm_signups
    period: 2026-02-10
    filter: {region: kansai}
  - question: 今四半期、症状検索キャンペーンのCPAが跳ね上がってます
    metric: cpa
    period: 2026-01-01..2026-03-15
    filter: {campaign_name: symptom_search}
  - question: 昨日の直帰率、気にしたほうがいい？
    metric: bounce_rate
    period: 2026-03-15
  - question: 2025-08-13～2025-08-16のUU減、確認お願いします🙏
    metric: unique_users
    period: 2025-08-13..2025-08-16
  - question: 先月のアクセス減は全体的なもの？それとも局所的？
    metric: visits
    period: 2026-02
  - question: 10月22日に増えたセッションの出どころは？
    metric: visits
    period: 2025-10-22
  - question: 直近30日の年額プランの売上が前年より弱い
    metric: revenue
    period: 2026-02-14..2026-03-15
    baseline: 2025-02-14..2025-03-15
    filter: {plan: annual}
  - question: 3月8日までの1週間のCVRはどうだった？
    metric: cvr
    period: 2026-03-02..2026-03-08
  - question: 2025年の広告費の合計をキャンペーン別で
    metric: ad_cost
    period: 2025-01-01..2025-12-31
    by: campaign_name
  - question: 習慣検索のクリック単価がいきなり上がったのはなんでかな
    metric: cpc
    filter: {campaign_name: habit_search}
  - question: PCを除いたCVR、2月20日以降で何が動かした？
    metric: cvr
    period: 2026-02-20..2026-03-15
    excluding: {device: desktop}
  - question: 株主向けに、第4四半期の売上が第3四半期を上回った理由をまとめたい
    metric: revenue
    period: 2025-10-01..2025-12-31
    baseline: 2025-07-01..2025-09-30
  - question: 自然検索CVの減少は構成比の変化によるもの？
    metric: organic_conversions
  - question: あれ、5日のメルマガからの訪問数が半減してない？
    metric: visits
    period: 2026-03-05
    filter: {channel: email}
  - question: 流入は問題ないのにCVがついてこない。先週何があった？
    metric: conversions
    period: 2026-03-09..2026-03-15
  - question: ニキビ関連の記事のCTRが最近ふるわないのはなぜ
    metric: search_ctr
    filter: {category_name: skin_care}
  - question: 過去6週間のPJ-Aの売上の動きを要約して
    metric: revenue
    area: project_a
    period: 2026-02-02..2026-03-15
  - question: 1月に訪問数が一番伸びたのはどのカテゴリ？
    metric: visits
    period: 2026-01
    by: category_name
  - question: 1月のCVRは良かったのに2月はダメだった。なぜ？
    metric: cvr
    period: 2026-02
    baseline: 2026-01
  - question: 日曜に広告クリック数が止まったのはなぜ
    metric: ad_clicks
    period: 2026-03-15
  - question: 今月頭からの会員登録数を日次で
    metric: crm_signups
    period: 2026-03-01..2026-03-15
    by: metric_time__day
  - question: 11月3日の売上、高すぎる気がするので検算してほしい
    metric: revenue
    period: 2025-11-03
  - question: 2月2日に決済画面を変更しました。2月9日の週のCVRが下がったのはなぜ？
    metric: cvr
    period: 2026-02-09..2026-02-15
  - question: iPhoneユーザーの滞在時間が落ちてきた。考えられる原因は？
    metric: median_visit_seconds
    filter: {device: ios}
  - question: 2026年1月14日に中部の直帰数が一晩で2倍に！
    metric: bounces
    period: 2026-01-14
    filter: {region: chubu}
  - question: 12/29から1/4のセッション減、季節性なのか障害なのか切り分けたい
    metric: visits
    period: 2025-12-29..2026-01-04
  - question: 当月累計売上が遅れてるのはなぜ
    metric: revenue_month_to_date
  - question: LTVが下がってきた理由
    asks: true
  - question: ログイン済みユーザーのCVRが落ちたのはなぜ
    asks: true
  - question: 先週何があった？
    asks: true
  - question: Safariのセッションが減った理由
    asks: true
  - question: 夜間の売上が落ちているのはなぜ
    asks: true
  - question: iOSの決済完了率が下がった理由
    asks: true
  - question: 初回購入者の客単価が下がったのはなぜ
    asks: true
  - question: 値上げしてから訪問数が減ったのはなぜ
    asks: true
