import { expect, test } from "vitest";
import { columnType } from "../../src/browser/sql/column-type.ts";

test.each([
  [[1, null, -20], 0, "BIGINT"],
  [["9223372036854775808"], 0, "DECIMAL(38,0)"],
  [[1, 2], 2, "DECIMAL(38,2)"],
  [[0.5, 1.25e-7], undefined, "DECIMAL(38,9)"],
  [[1e21], undefined, "DECIMAL(38,0)"],
  [[0.1], null, "DOUBLE"],
  [[`${"9".repeat(37)}.25`], 2, "VARCHAR"],
])("the numbers %j at scale %s go into SQL as %s", (values, scale, type) => {
  expect(columnType({ name: "n", kind: "number", scale, values })).toBe(type);
});
