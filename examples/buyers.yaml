# A lattice: the source works out each distinct count and median for every state of the single-select filters.
title: Who buys
description: Exact distinct counts and medians, from a file that holds no order and no customer.
source: { connection: self, schedule: daily }

datasets:
  main:
    sql: select region, plan, channel, category, customer_id, amount from orders
    dimensions:
      region: { domains: [us, eu, apac, latam] }
      plan: { domains: [starter, team, business, enterprise] }
      channel: { domains: [web, app, sales, partner] }
      category: { domains: [coffee, tea, pantry, supplies, equipment] }
    measures:
      buyers: { agg: count_distinct, column: customer_id }
      orders: { agg: count }
      orders_per_buyer: { formula: orders / buyers, unit: { decimals: 1 } }
      median_order: { agg: median, column: amount, unit: { currency: USD } }

tiles:
  - { type: filter, dimension: region }
  - { type: filter, dimension: channel }
  - { type: kpi, measure: buyers }
  - { type: kpi, measure: orders_per_buyer }
  - { type: kpi, measure: median_order }
  - type: chart
    chart: hbar
    x: category
    measure: buyers
    sort: value-desc
    note: Most buy from several categories, so the bars add up to more than the total.
  - { type: chart, chart: bar, x: plan, measure: median_order }
  - { type: table, group: channel, columns: [buyers, orders, orders_per_buyer, median_order] }
