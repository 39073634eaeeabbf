-- The benchmark's table, with :rows rows in no order of date. PostgreSQL and DuckDB make the same rows of it.
-- 730 days, 5 regions, 4 plans, 6 channels and NULL, 3 devices, 20,000 skewed products, 19 orders to a customer.
create table orders as
select
  n as order_id,
  date '2025-01-01' + cast(a % 730 as integer) as day,
  case when b % 1000 < 375 then 'us' when b % 1000 < 625 then 'eu' when b % 1000 < 750 then 'apac'
       when b % 1000 < 875 then 'latam' else 'mea' end as region,
  case when c % 100 < 40 then 'pro' when c % 100 < 60 then 'free' when c % 100 < 80 then 'team'
       else 'enterprise' end as plan,
  case when b % 693 < 196 then 'web' when b % 693 < 294 then 'store' when b % 693 < 392 then 'partner'
       when b % 693 < 490 then 'phone' when b % 693 < 588 then 'ads' when b % 693 < 686 then 'email' end as channel,
  case c % 3 when 0 then 'desktop' when 1 then 'mobile' else 'tablet' end as device,
  'sku-' || cast(d % (1 + a % 19997) as text) as product,
  customer as customer_id,
  'customer' || cast(customer as text) || '@example.com' as customer_email,
  cast(1 + (d % 1013) * (c % 97) * 0.01 as decimal(12, 2)) as amount
from (
  -- Cubes modulo four primes: independent enough, and no product leaves 64 bits.
  select n,
    x * x % 1000000007 * x % 1000000007 as a,
    x * x % 1000000009 * x % 1000000009 as b,
    x * x % 1000000021 * x % 1000000021 as c,
    x * x % 1000000033 * x % 1000000033 as d,
    x * x % 1000000087 * x % 1000000087 % cast(ceil(:rows / 19.0) as bigint) as customer
  from (
    select n, n * 618033989 % 999999937 as x from generate_series(1, cast(:rows as bigint)) as numbers(n)
  ) as scattered
) as hashed;
