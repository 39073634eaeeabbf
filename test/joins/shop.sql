create table customers (id int primary key, region text);
insert into customers values (1, 'eu'), (2, 'us'), (3, 'us'), (4, null);

create table orders (id int primary key, customer_id int, day date, amount numeric, tags text[], lines jsonb);
insert into orders values
  (1, 1, '2026-01-01', 100, '{gift,rush}', '[{"qty": 1}, {"qty": 1}]'),
  (2, 1, '2026-01-02', 50, '{rush}', '[{"qty": 4}]'),
  (3, 2, '2026-01-02', 50, '{}', '[]'),
  (4, null, '2026-01-03', 70, null, null);

create table products (product_id int primary key, category text, price numeric);
insert into products values (1, 'tools', 10), (2, 'tools', 20), (3, 'toys', 5);

create table items (id int primary key, order_id int, line int, product_id int, quantity int);
insert into items values (1, 1, 1, 1, 2), (2, 1, 2, 2, 1), (3, 1, 3, 3, 1), (4, 2, 1, 1, 3), (5, 3, 1, 3, 1), (6, null, 1, 3, 9);

-- Two for the first order.
create table payments (order_id int, paid numeric);
insert into payments values (1, 60), (1, 40), (2, 50);

-- At most one for each order, beside rows with no key.
create table shipments (order_id int, cost numeric);
insert into shipments values (1, 7), (2, 7), (null, 1), (null, 1);

-- The first customer has moved.
create table addresses (customer_id int, city text, is_current boolean, valid_from date, valid_to date);
insert into addresses values
  (1, 'Graz', false, '2025-01-01', '2026-01-02'), (1, 'Linz', true, '2026-01-02', '2027-01-01'),
  (2, 'Reno', true, '2025-01-01', '2027-01-01');

-- No key, and two rows that are the same in every column.
create table visits (customer_id int, seconds int);
insert into visits values (1, 30), (1, 30), (2, 10), (null, 5), (null, 5);

create table staff (id int, boss_id int, salary int);
insert into staff values (1, null, 90), (2, 1, 50), (3, 1, 50);

create table events (customer_id int, weight int) partition by list (customer_id);
create table events_1 partition of events for values in (1);
create table events_2 partition of events for values in (2);
insert into events values (1, 1), (2, 1);

create view order_view as select id, customer_id, amount from orders;
create view visit_view as select * from visits;

create function twice(n int) returns setof int language sql as 'values (n), (n)';

create schema "Sales";
create table "Sales"."Order Lines" ("Order" int, "Größe" int);
insert into "Sales"."Order Lines" values (1, 1), (1, 2);
