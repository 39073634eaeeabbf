title: Gallery
description: Every type of tile, on the sample shop's orders. Click a bar or a slice to filter the page.
source: { connection: self, schedule: daily }

datasets:
  orders:
    mode: rows
    sql: |
      select ordered_at as day, region, plan, channel, category, product, order_id, customer_id, quantity, amount,
        case row_number() over (partition by customer_id order by order_id)
          when 1 then '1st' when 5 then '5th' when 10 then '10th' when 25 then '25th' else 'other' end as milestone
      from orders
      where ordered_at >= date_trunc('month', now()) - interval '24 months' and ordered_at < date_trunc('month', now())
    dimensions:
      day: { type: date, label: Date }
      region: { domains: [us, eu, apac, latam] }
      plan: { domains: [starter, team, business, enterprise] }
      channel: { domains: [web, app, sales, partner] }
      category: { domains: [coffee, pantry, equipment, supplies, tea] }
      product: {}
      milestone: { label: Order number }
    measures:
      revenue: { agg: sum, column: amount, unit: { currency: USD, compact: true } }
      orders: { agg: count }
      customers: { agg: count_distinct, column: customer_id }
      average_order: { ratio: { num: revenue, den: orders }, unit: { currency: USD, decimals: 0 } }
      app_orders: { agg: count, where: { channel: { in: [app] } } }
      app_share: { ratio: { num: app_orders, den: orders }, label: Orders from the app, unit: { kind: percent } }
    detail: [order_id, quantity]

tiles:
  - { type: filter, dimension: day, range: true }
  - { type: filter, dimension: region }
  - { type: filter, dimension: product, multi: true }

  - { type: kpi, measure: revenue, period: "day:month", compare: previous_year }
  - { type: kpi, measure: orders, period: "day:month", compare: previous_period }
  - { type: kpi, measure: customers, period: "day:month", compare: previous_year }
  - { type: kpi, measure: average_order, period: "day:month", compare: previous_period }

  - { type: text, body: "## Over time" }
  - { type: chart, title: Revenue by week, chart: area, x: "day:week", measure: revenue }
  - { type: chart, title: Customers by region, chart: line, x: "day:month", series: region, measure: customers }
  - {
      type: stacked,
      title: Share of orders by channel,
      x: "day:month",
      series: channel,
      measure: orders,
      stack: percent,
    }
  - { type: combo, title: Revenue and average order, x: "day:month", measure: revenue, measure2: average_order }

  - { type: text, body: "## Parts of a whole" }
  - { type: donut, title: Revenue by category, x: category, measure: revenue, w: 4 }
  - { type: pie, title: Orders by channel, x: channel, measure: orders, w: 4 }
  - { type: waterfall, title: Revenue by region, x: region, measure: revenue, w: 4 }
  - { type: treemap, title: Revenue by product, x: product, measure: revenue, limit: 7, w: 8 }
  - { type: gauge, measure: app_share, max: 0.5, target: 0.3, w: 4 }

  - { type: text, body: "## Comparisons" }
  - { type: chart, title: Average order by plan, chart: bar, x: plan, measure: average_order, viewer: [sort], w: 4 }
  - type: funnel
    title: Customers who reach each order
    x: milestone
    measure: customers
    stages: [1st, 5th, 10th, 25th]
    w: 4
  - { type: scatter, title: Regions by size, point: region, x_measure: customers, y_measure: revenue, w: 4 }
  - {
      type: matrix,
      title: Customers by category,
      rows: category,
      cols: region,
      measure: customers,
      drill: orders,
      w: 6,
    }
  - { type: heatmap, title: Average order by category, rows: category, cols: plan, measure: average_order, w: 6 }

  - { type: text, body: "## Detail" }
  - type: table
    title: Best-selling products
    group: product
    columns: [revenue, orders, customers, average_order]
    sort: revenue:desc
    limit: 5
    other: true
    viewer: [sort, limit]
    drill: orders
    w: 7
  - {
      type: drilldown,
      title: Revenue from category to channel,
      levels: [category, product, channel],
      measure: revenue,
      total: true,
      w: 5,
    }
  - type: custom
    title: Best month
    reads: [orders]
    html: <p></p>
    js: |
      islet.subscribe(async () => {
        const query = { by: ["day:month"], measures: ["revenue"], sort: "revenue:desc", limit: 1 };
        const [best] = (await islet.query(query)).rows;
        root.querySelector("p").textContent = best
          ? `${islet.format("day:month", best.day)} brought in the most: ${islet.format("revenue", best.revenue)}.`
          : "No orders match the filters.";
      });
    note: A custom tile. Its few lines of script ask the same engine as the others.
