# A hybrid: the lattice answers what it has a cell for, and the records answer multi-select filters.
title: Order sizes
description: Percentiles that stay exact for any mix of regions, plans and channels.
source: { connection: self, schedule: daily }

datasets:
  main:
    mode: hybrid
    sql: select region, plan, channel, category, amount from orders
    dimensions:
      region: { domains: [us, eu, apac, latam] }
      plan: { domains: [starter, team, business, enterprise] }
      channel: { domains: [web, app, sales, partner] }
      category: { domains: [coffee, tea, pantry, supplies, equipment] }
    measures:
      orders: { agg: count }
      median: { agg: median, column: amount, unit: { currency: USD } }
      average: { agg: avg, column: amount, unit: { currency: USD } }
      p90: { agg: percentile_cont, percentile: 0.9, column: amount, label: 90th percentile, unit: { currency: USD } }

tiles:
  - { type: filter, dimension: region, multi: true }
  - { type: filter, dimension: plan, multi: true }
  - { type: filter, dimension: channel, multi: true }
  - { type: kpi, measure: orders }
  - { type: kpi, measure: median }
  - { type: kpi, measure: average }
  - { type: kpi, measure: p90 }
  - { type: chart, title: Order size by plan, chart: bar, x: plan, measures: [median, p90] }
  - { type: chart, title: Median order by category, chart: hbar, x: category, measure: median, sort: value-desc }
  - { type: table, group: region, columns: [orders, median, average, p90] }
