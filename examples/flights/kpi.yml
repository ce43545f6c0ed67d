version: 1
country: US
timezone: America/New_York
week_start: monday
