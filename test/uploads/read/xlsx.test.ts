import { strToU8, unzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import { read, refused, type SheetCell, workbook } from "./support.ts";

const TABLE = [
  ["name", "n"],
  ["a", 1],
];

async function column(cells: SheetCell[], settings?) {
  const rows = [["k", "v"], ...cells.map((cell, at) => [`k${at}`, cell])];
  const table = await read("xlsx", workbook({ Data: rows }, settings));
  return { type: table.types[1], values: table.rows.map((row) => row[1]), warnings: table.warnings };
}

test.each([
  ["numbers", [1.234, 0.1 + 0.2, { xml: "><v>1.1000000000000001E-2</v>" }], "numeric", ["1.234", "0.3", "0.011"]],
  ["a long integer", [{ xml: "><v>9007199254740993</v>" }], "bigint", ["9007199254740993"]],
  ["numbers kept as text", [1, "2"], "bigint", ["1", "2"]],
  [
    "dates",
    [
      { value: 46023, format: 14 },
      { value: 59, format: "[$-407]d\\. mmm yy;@" },
    ],
    "date",
    ["2026-01-01", "1900-02-28"],
  ],
  ["timestamps", [{ value: 46023.604166666664, format: 22 }], "timestamp", ["2026-01-01 14:30:00"]],
  [
    "times",
    [
      { value: 0.5, format: "h:mm" },
      { value: 1.5, format: "[h]:mm" },
    ],
    "text",
    ["12:00:00", "36:00:00"],
  ],
  [
    "formats with letters",
    [
      { value: 5, format: '0 "days"' },
      { value: 6, format: "[Red]0.0\\m" },
    ],
    "bigint",
    ["5", "6"],
  ],
  ["padded codes", [{ value: 7, format: "000" }], "text", ["007"]],
  ["booleans", [true, false], "boolean", ["true", "false"]],
  ["a formula", [{ xml: "><f>1+1</f><v>2</v>" }], "bigint", ["2"]],
  [
    "rich text",
    [{ xml: ' t="inlineStr"><is><r><t>a_x000D_</t></r><r><t>b</t></r><rPh><t>c</t></rPh></is>' }],
    "text",
    ["a\\nb"],
  ],
])("%s", async (_, cells, type, values) => {
  expect(await column(cells)).toEqual({ type, values, warnings: [] });
});

test("dates count from 1904 where the workbook says so", async () => {
  expect((await column([{ value: 44561, format: 14 }], { date1904: true })).values).toEqual(["2026-01-01"]);
});

test.each([
  [{ xml: ' t="e"><f>1/0</f><v>#DIV/0!</v>' }, null, /#DIV\/0!.*row 3/],
  [{ xml: "><f>1+1</f>" }, null, /no saved result.*B3/],
])("%j is reported", async (cell, value, warning) => {
  const found = await column([{ value: 1, format: '"$"0' }, cell]);
  expect(found).toEqual({ type: "bigint", values: ["1", value], warnings: [expect.stringMatching(warning)] });
});

test("amounts in several currencies keep their signs, and can't be added", async () => {
  const cells = ['"$"0', "[$€-407]0", '"CHF" 0'].map((format) => ({ value: 2, format }));
  expect(await column(cells)).toEqual({
    type: "text",
    values: ["$2", "€2", "CHF2"],
    warnings: [expect.stringMatching(/mixes currencies.*row 3/)],
  });
});

test("a row that sums its own column goes, whatever its label", async () => {
  const formula = (text, value) => ({ xml: `><f>${text}</f><v>${value}</v>` });
  const rows = [
    ["item", "n", "so far"],
    ["a", 1, formula("SUM(B$2:B2)", 1)],
    ["b", 2, formula("SUM(B$2:B3)", 3)],
    ["Staff", formula("SUM(B2:B3)", 3)],
    ["c", 4, formula("SUM(C3,B5)", 7)],
    ["Both", formula("B4+B5", 7)],
    ["Shown", formula("SUBTOTAL(109,B2:B5)", 6)],
  ];
  expect((await read("xlsx", workbook({ Data: rows }))).text).toBe("a\t1\t1\nb\t2\t3\nc\t4\t7\n");
});

test("a merged name reaches each of its rows, and a merged amount counts once", async () => {
  const cell = (value) => (value ? `<c t="str"><v>${value}</v></c>` : "<c/>");
  const rows = ["region,fee,n", "North,50,1", ",,2", ",,4"].map(
    (row) => `<row>${row.split(",").map(cell).join("")}</row>`,
  );
  const parts = { "xl/s0.xml": `<a>${rows.join("")}<mergeCell ref="A2:A3"/><mergeCell ref="B2:B3"/></a>` };
  expect((await read("xlsx", workbook({ Data: [] }, { parts }))).rows).toEqual([
    ["North", "50", "1"],
    ["North", null, "2"],
    [null, null, "4"],
  ]);
});

test("a report with a title, margins, a total and a note gives its table", async () => {
  const rows = [
    ["Sales"],
    [],
    [null, "name", "n"],
    [null, "a", 1],
    [],
    [null, "b", 2],
    [null, "Total", 3],
    [],
    ["In euros"],
  ];
  expect(await read("xlsx", workbook({ Data: rows }))).toMatchObject({
    names: ["name", "n"],
    text: "a\t1\nb\t2\n",
    warnings: { length: 3 },
  });
});

test("several sheets with data need a choice, but notes and hidden sheets don't", async () => {
  const two = workbook({ Jan: TABLE, Empty: [], Feb: [TABLE[0], ["b", 2]] });
  await expect(read("xlsx", two)).rejects.toMatchObject(refused(/"Jan", "Feb".*sheet=/));
  await expect(read("xlsx", two, { sheet: "Mar" })).rejects.toMatchObject(refused(/no sheet "Mar"/));
  expect((await read("xlsx", two, { sheet: "feb" })).text).toBe("b\t2\n");
  const one = await read("xlsx", workbook({ About: [["Read me"]], Lists: TABLE, Data: TABLE }, { hidden: ["Lists"] }));
  expect(one.warnings).toEqual([expect.stringMatching(/"Data" is read.*"About", "Lists"/)]);
});

test("shared strings are found across their pages", async () => {
  const names = Array.from({ length: 600 }, (_, at) => `${at}${"név ő".repeat(1200)}`);
  expect((await column(names)).values).toEqual(names);
});

test.each([
  ["deep XML", { "xl/s0.xml": "<a>".repeat(40) }, /deeper than 32/],
  ["a huge cell", { "xl/s0.xml": `<a><row><c><v>${"9".repeat(1_200_000)}</v></c></row></a>` }, /limit of 1,000,000/],
  ["a far column", { "xl/s0.xml": '<a><row><c r="XFD1"><v>1</v></c></row></a>' }, /1,000 columns/],
  [
    "too much text",
    { "xl/strings.xml": `<sst>${`<si><t>${"東".repeat(60_000)}</t></si>`.repeat(260)}</sst>` },
    /limit of 40 MB/,
  ],
  ["broken XML", { "xl/s0.xml": "<a><row>" }, /damaged/],
  ["an entity", { "xl/strings.xml": '<!DOCTYPE a [<!ENTITY b "c">]><sst><si><t>&b;</t></si></sst>' }, /damaged/],
])("%s is refused", async (_, parts, message) => {
  await expect(read("xlsx", workbook({ Data: TABLE }, { parts }))).rejects.toMatchObject(refused(message));
});

test("a cut, altered, oversized or foreign archive is refused", async () => {
  const whole = workbook({ Data: TABLE });
  await expect(read("xlsx", whole.subarray(0, 400))).rejects.toMatchObject(refused(/damaged or cut short/));
  const altered = Buffer.from(zipSync(unzipSync(whole), { level: 0 }));
  altered.write("2", altered.indexOf('"B2"><v>') + 8);
  await expect(read("xlsx", altered)).rejects.toMatchObject(refused(/checksum/));
  const huge = Buffer.from(whole);
  huge.writeUInt32LE(2 ** 31, huge.indexOf("PK\x01\x02") + 24);
  await expect(read("xlsx", huge)).rejects.toMatchObject(refused(/unpacks to more than/));
  await expect(read("xlsx", zipSync({ "a.csv": strToU8("a") }))).rejects.toMatchObject(refused(/not an XLSX/));
  await expect(read("csv", whole)).rejects.toMatchObject(refused(/says CSV.*zip archive/));
});
