title: Office coffee shop
description: Sales of a made-up company that supplies offices with coffee.
source: { connection: self, schedule: daily }

datasets:
  orders:
    mode: rows # distinct counts and medians under any range of days need the records
    sql: |
      select ordered_at as day, region, plan, channel, category, product, order_id, customer_id, quantity, amount
      from orders
      where ordered_at < date_trunc('month', now()) -- whole months only
    dimensions:
      day: { type: date, label: Date }
      region: { label: Region, domains: [us, eu, apac, latam] }
      plan: { label: Plan, domains: [starter, team, business, enterprise] }
      channel: { label: Channel, domains: [web, app, sales, partner] }
      category: { label: Category }
      product: { label: Product }
    measures:
      revenue: { agg: sum, column: amount, label: Revenue, unit: { kind: currency, currency: USD, decimals: 0 } }
      orders: { agg: count, label: Orders }
      customers: { agg: count_distinct, column: customer_id, label: Customers }
      median_order: { agg: median, column: amount, label: Median order, unit: { kind: currency, currency: USD } }
      average_order:
        ratio: { num: revenue, den: orders }
        label: Average order
        unit: { kind: currency, currency: USD }
    detail: [order_id, quantity]
    checks:
      - { measure: revenue, equals_sql: "select sum(amount) from orders where ordered_at < date_trunc('month', now())" }
      - { measure: customers, min: 100, max_change: 0.2 }

tiles:
  - { type: filter, dimension: day, range: true }
  - { type: filter, dimension: region, multi: true }
  - { type: filter, dimension: plan, multi: true }

  - { type: kpi, measure: revenue, period: "day:month", compare: previous_year }
  - { type: kpi, measure: orders, period: "day:month", compare: previous_year }
  - { type: kpi, measure: customers, period: "day:month", compare: previous_year }
  - { type: kpi, measure: median_order, period: "day:month", compare: previous_year }

  - { type: chart, title: Revenue by month, chart: area, x: "day:month", measure: revenue, w: 8 }
  - { type: chart, title: Revenue by category, chart: hbar, x: category, measure: revenue, sort: value-desc, w: 4 }

  - { type: stacked, title: Orders by channel, x: "day:quarter", series: channel, measure: orders, w: 7, height: 190 }
  - { type: heatmap, title: Customers by plan and region, rows: plan, cols: region, measure: customers, w: 5 }

  - type: table
    title: Best-selling products
    group: product
    columns: [product, revenue, orders, customers, average_order]
    sort: revenue:desc
    limit: 8
    other: true
    viewer: [sort, limit]
    drill: orders
    w: 12

  - type: text
    w: 12
    body: |
      ### Make it yours

      `islet spec shop > shop.yaml` saves this page's spec. Change it, and run `islet publish shop.yaml`.

      Every figure is worked out from the orders that pass your filters. A customer who buys three products
      counts once in **Customers**, and once in **Other**.
