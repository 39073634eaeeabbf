# The composite model: a lattice in the file shows at once, and the detail is served from Parquet.
# It needs a PostgreSQL database with the sample's tables (src/cli/host/sample/sample.sql):
#
#   npx islet connect warehouse postgres://USER:PASSWORD@HOST/DATABASE --delivery in-file
#   npx islet publish examples/warehouse/composite.yaml
title: Orders, in sum and in detail
source: { connection: warehouse, schedule: hourly }

datasets:
  summary:
    mode: lattice
    sql: |
      select region, plan,
        grouping(region) as __g_region, grouping(plan) as __g_plan,
        sum(amount) as revenue, count(distinct customer_id) as customers
      from orders
      group by cube (region, plan)
    dimensions:
      region: { domains: [us, eu, apac, latam] }
      plan: { domains: [starter, team, business, enterprise] }
    measures:
      revenue: { agg: sum, unit: { currency: USD, decimals: 0 } }
      customers: { agg: count_distinct }

  detail:
    mode: rows
    data: parquet
    sql: |
      select o.ordered_at as day, o.region, o.plan, c.name as customer, o.amount
      from orders o
      join customers c using (customer_id)
    dimensions:
      day: { type: date, label: Date }
      region: { domains: [us, eu, apac, latam] }
      plan: { domains: [starter, team, business, enterprise] }
      customer: {}
    measures:
      revenue: { agg: sum, column: amount, unit: { currency: USD, decimals: 0 } }
      orders: { agg: count }
      median_order: { agg: median, column: amount, unit: { currency: USD } }

tiles:
  - { type: filter, dimension: region }
  - { type: filter, dimension: plan }
  - { type: kpi, measure: revenue }
  - { type: kpi, measure: customers }
  - { type: chart, chart: hbar, x: plan, measure: customers, w: 4 }
  - { type: chart, dataset: detail, chart: area, x: "day:month", measure: revenue }
  - type: table
    title: Largest customers
    dataset: detail
    group: customer
    columns: [revenue, orders, median_order]
    sort: revenue:desc
    limit: 10
    other: true
