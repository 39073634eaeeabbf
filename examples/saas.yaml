# Two cubes: every measure is additive, so the file holds a row for each month, region and plan, and no customer.
title: SaaS metrics
description: Recurring revenue, subscribers, and what moved them.
source: { connection: self, schedule: daily }

datasets:
  levels:
    sql: |
      select month, region, plan, sum(arr) as arr, count(*) as subscribers
      from arr_snapshots
      where month < date_trunc('month', now())
      group by month, region, plan
    dimensions:
      month: { type: date }
      region: &region { domains: [us, eu, apac, latam] }
      plan: &plan { domains: [starter, team, business, enterprise] }
    measures:
      arr: { agg: sum, stock: true, label: ARR, unit: { currency: USD, compact: true } }
      subscribers: { agg: count, stock: true }
      per_subscriber:
        ratio: { num: arr, den: subscribers }
        label: Average ARR
        unit: { currency: USD, decimals: 0 }
      share:
        ratio: { num: arr, den: arr, den_scope: all }
        label: Share
        unit: { kind: percent }
    checks:
      - measure: arr
        equals_sql: select sum(arr) from arr_snapshots where month = date_trunc('month', now()) - interval '1 month'

  movements:
    sql: |
      with steps as (
        select month, region, plan, arr,
          lag(arr) over (partition by customer_id order by month) as before,
          lead(arr) over (partition by customer_id order by month) as after
        from arr_snapshots
      ), moves as (
        select month, region, plan, case when before is null then 'New' else 'Expansion' end as movement,
          arr - coalesce(before, 0) as change
        from steps
        union all
        select (month + interval '1 month')::date, region, plan, 'Churn', -arr from steps where after is null
      )
      select * from moves
      where month >= date_trunc('month', now()) - interval '35 months' and month < date_trunc('month', now())
    dimensions:
      month: { type: date }
      region: *region
      plan: *plan
      movement: { domains: [New, Expansion, Churn] }
    measures:
      net_new: { agg: sum, column: change, label: Net new ARR, unit: { currency: USD, compact: true } }

tiles:
  - { type: filter, dimension: "month:month", range: true, label: Months, default: last 24 months }
  - { type: filter, dimension: region, multi: true }
  - { type: filter, dimension: plan, multi: true }

  - { type: kpi, measure: arr, period: "month:month", compare: previous_year }
  - { type: kpi, dataset: movements, measure: net_new, period: "month:month", compare: previous_year }
  - { type: kpi, measure: subscribers, period: "month:month", compare: previous_year }
  - { type: kpi, measure: per_subscriber, period: "month:month", compare: previous_year }

  - { type: stacked, title: ARR by plan, chart: area, x: "month:month", series: plan, measure: arr, w: 8 }
  - { type: donut, title: ARR by region, x: region, measure: arr, w: 4 }

  - {
      type: chart,
      title: Net new ARR by month,
      dataset: movements,
      chart: bar,
      x: "month:month",
      measure: net_new,
      w: 8,
    }
  - { type: waterfall, title: What moved ARR, dataset: movements, x: movement, measure: net_new, w: 4 }

  - { type: table, title: Plans, group: plan, columns: [arr, share, subscribers, per_subscriber], w: 7 }
  - { type: heatmap, title: Subscribers by plan and region, rows: plan, cols: region, measure: subscribers, w: 5 }
