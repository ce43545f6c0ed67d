version: 1
country: JP
timezone: Asia/Tokyo
week_start: monday
collect:
  - {type: calendar, path: campaigns.csv}
