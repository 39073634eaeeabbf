# A cube: every measure is additive, so the file holds one row for each month, region and plan, and no customer.
title: Subscriptions
description: Recurring revenue and subscribers. Both are levels, so every figure reads one month.
source: { connection: self, schedule: daily }

datasets:
  main:
    sql: |
      select month, region, plan, sum(arr) as arr, count(*) as subscribers
      from arr_snapshots
      group by month, region, plan
    dimensions:
      month: { type: date }
      region: { domains: [us, eu, apac, latam] }
      plan: { domains: [starter, team, business, enterprise] }
    measures:
      arr: { agg: sum, stock: true, label: ARR, unit: { currency: USD, compact: true } }
      subscribers: { agg: count, stock: true }
      per_subscriber:
        ratio: { num: arr, den: subscribers }
        label: ARR per subscriber
        unit: { currency: USD, decimals: 0 }
      share:
        ratio: { num: arr, den: arr, den_scope: all }
        label: Share of all ARR
        unit: { kind: percent }
    checks:
      - measure: arr
        equals_sql: select sum(arr) from arr_snapshots where month = (select max(month) from arr_snapshots)

tiles:
  - { type: filter, dimension: "month:month", range: true, label: Month }
  - { type: filter, dimension: region, multi: true }
  - { type: filter, dimension: plan, multi: true }
  - { type: kpi, measure: arr }
  - { type: kpi, measure: subscribers }
  - { type: kpi, measure: per_subscriber }
  - { type: chart, title: ARR by month, chart: line, x: "month:month", series: region, measure: arr, w: 8 }
  - { type: chart, chart: hbar, x: plan, measure: subscribers }
  - { type: table, group: plan, columns: [arr, share, subscribers, per_subscriber] }
