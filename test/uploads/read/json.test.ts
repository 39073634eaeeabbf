import { expect, test } from "vitest";
import { read, refused } from "./support.ts";

const RECORDS = ['{"Id": 9007199254740993, "x": 1.234, "s": "007"}', '{"x": 0.10000000000000000001, "Id": 1, "s": ""}'];

test.each([
  ["an array", "json", `\ufeff[${RECORDS.join(",\r\n")}]`],
  ["lines", "json", RECORDS.join("\n")],
  ["lines by their own type", "application/x-ndjson", `${RECORDS.join("\n\n")}\n`],
  ["a wrapped array", "json", `{"result": {"tags": [1], "rows": [${RECORDS}]}}`],
])("%s keeps every digit", async (_, format, text) => {
  expect(await read(format, text)).toMatchObject({
    names: ["id", "x", "s"],
    types: ["bigint", "numeric", "text"],
    text: "9007199254740993\t1.234\t007\n1\t0.10000000000000000001\t\n",
  });
});

test.each([
  [
    "columns",
    '{"s": {"0": "007", "1": ""}, "x": {"0": 0.10000000000000000001, "1": null}, "l": {"0": [{"a": 1}], "1": []}}',
  ],
  ["lists", '{"s": ["007", ""], "x": [0.10000000000000000001, null], "l": [[{"a": 1}], []]}'],
  [
    "split",
    '{"data": [["007", 0.10000000000000000001, [{"a": 1}]], ["", null, []]], "columns": ["s", "x", "l"], "index": [0, 1]}',
  ],
  ["index", '{"0": {"s": "007", "x": 0.10000000000000000001, "l": [{"a": 1}]}, "1": {"s": "", "x": null, "l": []}}'],
])("a data frame saved by %s is the same table", async (_, text) => {
  expect(await read("json", text)).toMatchObject({
    names: ["s", "x", "l"],
    text: '007\t0.10000000000000000001\t[{"a":1}]\n\t\\N\t[]\n',
    warnings: [],
  });
});

test.each([
  '{"s": {"N": "a", "S": "b"}, "n": {"N": 1, "S": 2}}',
  '{"N": {"s": "a", "n": 1}, "S": {"s": "b", "n": 2}}',
  '{"columns": ["s", "n"], "index": ["N", "S"], "data": [["a", 1], ["b", 2]]}',
  '{"schema": {"fields": [{"name": "s"}]}, "data": [{"index": "N", "s": "a", "n": 1}, {"index": "S", "s": "b", "n": 2}]}',
  '[["index", "s", "n"], ["N", "a", 1], ["S", "b", 2]]',
  '{"range": "A1:C3", "values": [["index", "s", "n"], ["N", "a", 1], ["S", "b", 2]]}',
])("%s keeps its rows' labels", async (text) => {
  expect(await read("json", text)).toMatchObject({ names: ["index", "s", "n"], text: "N\ta\t1\nS\tb\t2\n" });
});

test("columns are matched by their labels or refused, and are limited in size", async () => {
  const column = (labels, value) => JSON.stringify(Object.fromEntries(labels.map((label) => [label, value])));
  const labels = Array.from({ length: 40 }, (_, at) => at);
  const shifted = `{"a": ${column(labels, 1)}, "b": ${column([...labels.slice(0, -1), 77], 2)}}`;
  await expect(read("json", shifted)).rejects.toMatchObject(refused(/"b".*same rows as "a"/));
  const large = `{"a": ${column(labels, "x".repeat(900_000))}}`;
  await expect(read("json", large)).rejects.toMatchObject(refused(/limit of 32 MB.*orient="records"/));
});

test("milliseconds are times only under a time's name", async () => {
  expect(await read("json", '[{"date": 1767225600000, "bytes": 1767225600000}, {"date": null}]')).toMatchObject({
    types: ["timestamp", "bigint"],
    text: "2026-01-01T00:00:00.000\t1767225600000\n\\N\t\\N\n",
    warnings: [expect.stringContaining("milliseconds")],
  });
});

test.each([
  ["barcodes as keys", '{"4006381333931": {"n": 1, "s": "a"}, "4006381333948": {"n": 2, "s": "b"}}', "bigint"],
  ["dates as keys", '{"n": {"1767225600000": 1, "1767312000000": 2}}', "timestamp"],
  ["a date and a time in twelve digits", '[{"timestamp": 202601311430}, {"timestamp": 202602010000}]', "bigint"],
])("%s in the range of milliseconds", async (_, text, type) => {
  expect((await read("json", text)).types[0]).toBe(type);
});

test("NULL, empty text and the word null differ, and a late key is a column", async () => {
  const { rows } = await read("json", '[{"a": null}, {"a": ""}, {"a": "null"}, {"a": "Total", "b": true}]');
  expect(rows).toEqual([
    [null, null],
    ["", null],
    ["null", null],
    ["Total", "true"],
  ]);
});

test("objects become columns, and arrays their JSON", async () => {
  const text = '{"to": {"city": "Oslo"}, "items": [{"n": 1.50}, [], "a"]}\n{"to": null, "__proto__": "p"}';
  const { names, rows } = await read("json", text);
  expect(names).toEqual(["to_city", "items", "to_", "proto"]);
  expect(rows[0]).toEqual(["Oslo", '[{"n":1.50},[],"a"]', null, null]);
});

test("several arrays need a choice, and what is beside it is reported", async () => {
  const text = '{"a": [{"n": 1}], "b": [{"n": 2}], "page": 1}';
  await expect(read("json", text)).rejects.toMatchObject(refused(/"a", "b".*sheet=a/));
  expect(await read("json", text, { sheet: "b" })).toMatchObject({
    text: "2\n",
    warnings: [expect.stringContaining('"a", "page"')],
  });
});

test.each([
  ['[{"a": 1},\n{"a": 2} {"a": 3}]', /near line 2: a comma is missing/],
  ['[{"a": 1},\n{"a": NaN}]', /near line 2/],
  ['[{"a": 1}, {"a": 2}', /cut short/],
  ['[{"a": }]', /not valid JSON/],
  ['[{"a": 1, "a": 2}]', /Record 1 has the key "a" twice/],
  ['[{"a": 1}, 2]', /Record 2 is not an object/],
  ["[[1, 2], [3, 4]]", /looks like data.*header_row=0/],
  ['[["a"], [1], 2]', /Record 3 is not an array/],
  ['{"a": [1], "b": [2, 3]}', /different lengths/],
  ['{"columns": ["a"], "data": [[1], [2, 3]]}', /Record 2 has 2 values for 1 columns/],
  ['{"columns": ["a"], "index": [7], "data": [[1], [2]]}', /1 labels for 2 rows/],
  ["{}", /holds no rows/],
  ["[]", /no rows/],
  ['[{"d": "01/02/2026"}]', /record 1.*locale=/],
  [`[{"a": ${"[".repeat(40)}`, /deeper than 32/],
])("%s is refused", async (text, message) => {
  await expect(read("json", text)).rejects.toMatchObject(refused(message));
});
