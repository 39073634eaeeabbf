-- The sample: a company that supplies offices with coffee, on a subscription plan and by single orders.
-- It covers the 36 months before this one, and this one up to yesterday. On one day it always gives the same rows.

set timezone = 'UTC';

-- A number in [0, 1) that stands in for random(), whose sequence differs between versions of PostgreSQL.
create function draw(topic text, id bigint) returns float8 language sql immutable
return ('x' || left(md5(topic || id::text), 7))::bit(28)::int / 268435456::float8;

-- One of the items, the earlier ones more often as `skew` grows past 1.
create function pick(items text[], draw float8, skew float8) returns text language sql immutable
return items[1 + floor(power(draw, skew) * cardinality(items))::int];

create table customers (
  customer_id integer primary key,
  name text not null,
  region text not null,
  country text not null,
  industry text,
  plan text not null,
  employees integer not null,
  signed_up_on date not null,
  churned_on date
);

create table orders (
  order_id integer primary key,
  ordered_at timestamptz not null,
  customer_id integer not null,
  region text not null,
  plan text not null,
  channel text not null,
  category text not null,
  product text not null,
  quantity integer not null,
  amount numeric(10, 2) not null
);

create table arr_snapshots (
  month date not null,
  customer_id integer not null,
  region text not null,
  plan text not null,
  arr numeric(10, 2) not null,
  primary key (month, customer_id)
);

create temporary table span as
select (date_trunc('month', current_date) - interval '36 months')::date as first_day, current_date as today;

-- Sign-ups speed up over five years. Head counts have a long tail, and small offices leave sooner.
insert into customers
with drawn as materialized (
  select id,
    today - 1 - floor(1825 * (1 - power(id / 2400.0, 0.55)))::int as signed_up_on,
    least(2500, floor(6 / power(1 - draw('size', id), 0.85)))::int as employees,
    pick(array['us:United States', 'eu:Germany', 'us:United States', 'eu:France', 'apac:Japan', 'eu:Netherlands',
      'apac:Australia', 'latam:Brazil', 'eu:Spain', 'apac:Singapore', 'latam:Mexico'], draw('place', id), 1.6) as place,
    today
  from generate_series(1, 2400) as id, span
), ended as (
  select *, signed_up_on + 45 + floor(-ln(1 - draw('stay', id)) * 520 * ln(employees))::int as churned_on from drawn
)
select id,
  concat_ws(' ',
    (array['Alder', 'Birch', 'Cedar', 'Copper', 'Ember', 'Fern', 'Flint', 'Harbor', 'Indigo', 'Juniper', 'Lark',
      'Maple', 'North', 'Onyx', 'Pine', 'Quartz', 'River', 'Slate', 'Willow'])[1 + id % 19],
    (array['Bay', 'Bridge', 'Cove', 'Field', 'Gate', 'Grove', 'Hill', 'Lane', 'Peak', 'Point', 'Ridge', 'Square',
      'Vale'])[1 + id % 13],
    (array['Associates', 'Collective', 'Company', 'Group', 'Holdings', 'Labs', 'Partners', 'Studio', 'Systems',
      'Ventures', 'Works'])[1 + id % 11]),
  split_part(place, ':', 1),
  split_part(place, ':', 2),
  pick(array['software', 'finance', 'retail', 'health', 'media', 'legal', 'education', null], draw('trade', id), 1.5),
  case when employees >= 90 then 'enterprise' when employees >= 25 then 'business'
       when employees >= 10 then 'team' else 'starter' end,
  employees,
  signed_up_on,
  case when churned_on < today then churned_on end
from ended;

-- Larger offices order more often. Dropping some would-be orders shapes the week and the year.
insert into orders
with active as (
  select customers.*, greatest(signed_up_on, first_day) as since, coalesce(churned_on, today) as until, first_day
  from customers, span
), tries as materialized (
  select active.*, customer_id * 10000 + n as id,
    since + floor(draw('day', customer_id * 10000 + n) * (until - since))::int as day
  from active, generate_series(1, ceil((until - since) * sqrt(employees) / 52)::int) as n
  where since < until
), kept as materialized (
  select *,
    1 + floor(power(draw('product', id), 1.9) * 14)::int as rank,
    day + make_interval(secs => floor(25200 + 21600 * (draw('hour', id) + draw('minute', id)))) as ordered_at
  from tries
  where draw('keep', id) <
    (array[0.86, 0.82, 0.84, 0.78, 0.76, 0.7, 0.62, 0.56, 0.82, 0.88, 1, 0.9])[extract(month from day)]
    * (array[1, 0.97, 0.92, 0.88, 0.72, 0.16, 0.12])[extract(isodow from day)]
), products (rank, category, product, price, is_bulk) as (
  values (1, 'coffee', 'House blend 1 kg', 24.5, true), (2, 'coffee', 'Espresso roast 1 kg', 27.9, true),
    (3, 'pantry', 'Oat milk, 12 l', 29.4, true), (4, 'coffee', 'Ethiopia single origin 1 kg', 38, true),
    (5, 'supplies', 'Paper cups, 500', 31.2, true), (6, 'tea', 'Green tea, 100 bags', 14.9, true),
    (7, 'pantry', 'Biscuit box', 18.75, true), (8, 'coffee', 'Decaf 1 kg', 26.4, true),
    (9, 'tea', 'Earl Grey, 100 bags', 13.5, true), (10, 'supplies', 'Descaler', 12.8, false),
    (11, 'coffee', 'Cold brew keg', 89, false), (12, 'equipment', 'Milk frother', 74, false),
    (13, 'equipment', 'Burr grinder', 249, false), (14, 'equipment', 'Filter machine', 420, false)
), sized as (
  select *, 1 + floor(draw('quantity', id) * case when is_bulk then 1.8 * sqrt(employees) else 1.4 end)::int as quantity
  from kept join products using (rank)
)
select row_number() over (order by ordered_at, id), ordered_at, customer_id, region, plan,
  -- The app gains on the web as time passes.
  case when draw('app', id) < 0.08 + (day - first_day) / 4200.0 then 'app'
       else pick(array['web', 'sales', 'partner'], draw('channel', id), 2) end,
  category, product, quantity,
  quantity * price * case when quantity >= 20 then 0.85 when quantity >= 8 then 0.95 else 1 end
from sized;

-- A row for each customer who is subscribed on the first of a month. Prices rise 6% on each anniversary.
insert into arr_snapshots
select month, customer_id, region, plan,
  round((240 + employees * case plan when 'enterprise' then 30 when 'business' then 36 else 42 end)
    * power(1.06, (month::date - signed_up_on) / 365))
from customers, span, generate_series(first_day::timestamp, today, interval '1 month') as month
where month >= signed_up_on and (churned_on is null or month < churned_on);

drop table span;
drop function draw, pick;
analyze customers, orders, arr_snapshots;
