// Totals above their groups, and tables side by side.
import { describe, expect, test } from "vitest";
import { read, refused, workbook } from "./support.ts";

/** Lines are parted by slashes. */
const csv = (text: string, options?) => read("csv", text.replaceAll("/", "\n"), options);
const table = async (text: string, options?) => (await csv(text, options)).rows.join("/");

function seeded(seed: number) {
  let state = seed;
  return (below: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

describe("totals above their rows", () => {
  test.each([
    ["with no label", "p,n/,30/a,10/b,20/,12/c,5/d,7", "a,10/b,20/c,5/d,7"],
    ["a nameless grand total", "p,n/,30/a,10/b,20", "a,10/b,20"],
    ["with the group's name", "g,p,n/N,,3/N,a,1/N,b,2/S,,5/S,a,5", "N,a,1/N,b,2/S,a,5"],
    ["which alone has the name", "g,p,n/N,,3/,a,1/,b,2//S,,5/,a,5/Total,,8//Source: books", "N,a,1/N,b,2/S,a,5"],
    ["labelled", "g,p,n/N Total,,3/N,a,1/N,b,2/S Total,,9/S,a,5/S,b,4", "N,a,1/N,b,2/S,a,5/S,b,4"],
    [
      "nested",
      "g,c,p,n/,,,12/N,,,7/,x,,3/,,a,1/,,b,2/,y,,4/,,a,4/S,,,5/,z,,5/,,a,5",
      "N,x,a,1/N,x,b,2/N,y,a,4/S,z,a,5",
    ],
    ["indented", "p,n/N,3/  a,1/  b,2/S,4/  a,4", "a,1/b,2/a,4"],
    ["beside an average", "p;avg;n/;2,5;1.200,5/a;2;1.000/b;3;200,5/;1;7/c;1;7", "a,2,1000/b,3,200.5/c,1,7"],
    ["called Total in a later column", "g,p,n/N,Total,3/N,a,1/N,b,2/S,Total,9/S,a,5/S,b,4", "N,a,1/N,b,2/S,a,5/S,b,4"],
    ["in a small pivot table", "Row Labels,n/N,30/a,10/b,20/S,4/a,4/Grand Total,34", "a,10/b,20/a,4"],
    ["called All", "p,n/All regions,3/a,1/b,2", "a,1/b,2"],
    ["before a nameless total", "g,p,n/N,,3/N,a,1/N,b,2/S,,5/S,a,5/,,8", "N,a,1/N,b,2/S,a,5"],
    ["rounded", "p,n/,100.00/a,33.33/b,33.33/c,33.33", "a,33.33/b,33.33/c,33.33"],
    ["in a pivot table", "Row Labels,n/N,30/a,10/b,20/S,12/a,5/b,7/W,4/a,4/Grand Total,46", "a,10/b,20/a,5/b,7/a,4"],
  ])("%s are left out and reported", async (_, text, expected) => {
    const { rows, warnings } = await csv(text);
    expect(rows.join("/")).toBe(expected);
    expect(warnings[0]).toMatch(/line 2\) is the sum of rows below it, and is left out/);
  });

  test.each([
    ["groups", "p,n/N,30/a,10/b,20/S,70/a,30/b,40/Total,100", "a,10/b,20/a,30/b,40"],
    ["a grand total", "p,n/World,8123/Asia,4801/Africa,1502/Rest,1820", "Asia,4801/Africa,1502/Rest,1820"],
    [
      "uneven groups",
      "p,n/In,9137/a,4021/b,5116/Fees,77/Out,3310/c,1207/d,2103",
      "a,4021/b,5116/Fees,77/c,1207/d,2103",
    ],
    ["one named group", "g,p,n/N,,3/N,a,1/N,b,2", "N,a,1/N,b,2"],
    ["a stale subtotal", "p,n/,3/a,1/b,2/,9/c,4/d,5/,8/e,7/f,2/,6/g,6", "a,1/b,2/c,4/d,5/e,7/f,2/g,6"],
  ])("%s that may be data need `totals`", async (_, text, expected) => {
    await expect(csv(text)).rejects.toMatchObject(refused(/sum of rows below.*totals=drop.*totals=keep/, 2));
    expect(await table(text, { totals: "drop" })).toBe(expected);
    expect(await table(text, { totals: "keep" })).toBe(text.replace(/.*?\//, ""));
  });

  test.each(["a,3/b,1/c,2", "a,9/b,5317/c,2204/d,3113/e,40", "a,4/,3/b,1/c,2", "a,5/b,5/c,7/d,7"])(
    "%s is data",
    async (rows) =>
      expect(await csv(`p,n/${rows}`)).toMatchObject({ rows: { length: rows.split("/").length }, warnings: [] }),
  );

  test("a grand total that adds up clears the rows above it", async () => {
    expect((await csv("Row Labels,n/N,30/a,10/b,20/S,70/c,30/d,40/Grand Total,200")).rows).toHaveLength(6);
  });

  test("subtotals below their groups are found in the same way", async () => {
    expect(await table("g,p,n/N,a,1/N,b,2/N,,3/S,a,5/S,b,7/S,,12")).toBe("N,a,1/N,b,2/S,a,5/S,b,7");
    expect(await table("p,n/a,1/b,2/,3/c,5/,5/d,5/e,7/,12")).toBe("a,1/b,2/c,5/d,5/e,7");
    expect(await table("p,n/a,100/b,250/,350/c,5/,5/d,9")).toBe("a,100/b,250/c,5/d,9");
    const named = "p,n/a,10/b,20/N,30/a,50/b,70/S,120";
    await expect(csv(named)).rejects.toMatchObject(refused(/sum of rows above it.*totals=drop/, 4));
    expect(await table(named, { totals: "drop" })).toBe("a,10/b,20/a,50/b,70");
  });

  const INVOICES = "2026-01-05,Invoice,A1,910.22/2026-01-06,Invoice,A2,201.51/2026-01-09,Payment,,1111.73";
  const ENTRY = "2026-01-05,Bank,D,1405.90/2026-01-05,Sales,C,561.37/2026-01-05,Tax,C,844.53";

  test.each([
    ["a first row of few digits", "p,n/a,50/b,25/c,15/d,10", 2],
    ["a last one", "p,n/a,250/b,150/c,100/World,500", 5],
    ["one with two members", "p,n/World,300/a,100/b,200", 2],
    ["a share of one half", "p,n/a,50.0/b,27.3/c,12.6/d,10.1", 2],
    ["a ledger's payment", `day,kind,invoice,n/${INVOICES}/${INVOICES}`, 4],
    ["a journal's debit", `day,account,side,n/${ENTRY}/${ENTRY}`, 2],
  ])("%s that is the sum of others is kept, with a warning", async (_, text, line) => {
    expect(await csv(text)).toMatchObject({
      rows: { length: text.split("/").length - 1 },
      warnings: [expect.stringMatching(`line ${line}.*is kept.*totals=drop`)],
    });
  });

  test("a dated row with a name of its own is not left out for an empty cell", async () => {
    const text = `day,kind,invoice,n/${INVOICES}/${INVOICES}`;
    await expect(csv(text.replaceAll("Payment", "Zahlung"))).rejects.toMatchObject(refused(/totals=keep/, 4));
    expect((await csv(text.replaceAll("Payment", "Invoice"))).rows).toHaveLength(4);
  });

  test.each([
    ["doubles", (at: number) => 2 ** at],
    ["halves, to the cent", (at: number) => (10_000 / 2 ** at).toFixed(2)],
    ["grows as Fibonacci's", (at: number) => Math.round(((1 + 5 ** 0.5) / 2) ** (at + 1) / 5 ** 0.5)],
  ])("a series that %s is data, in either order", async (_, valueAt) => {
    const rows = Array.from({ length: 20 }, (_, at) => `k${at},${valueAt(at)}`);
    for (const ordered of [rows, rows.toReversed()]) {
      expect(await csv(`p,n/${ordered.join("/")}`)).toMatchObject({ rows: { length: 20 }, warnings: [] });
    }
  });

  test("a short table with many columns of small counts is data", async () => {
    const random = seeded(1);
    const row = (cell: (at: number) => unknown) => Array.from({ length: 20 }, (_, at) => cell(at)).join();
    for (let run = 0; run < 60; run++) {
      const rows = Array.from({ length: 6 + random(4) }, (_, at) => `k${at},${row(() => random(6))}`);
      expect((await csv(`p,${row((at) => `q${at}`)}/${rows.join("/")}`)).rows).toHaveLength(rows.length);
    }
  });

  test.each([
    ["outline levels", 'outlineLevel="1"', ""],
    ["indents", "", 's="1"'],
  ])("a sheet's %s tell its subtotals", async (_, rowMark, cellMark) => {
    const rows = ["p,n", "N,3", "a,1,member", "b,2,member", "S,4", "c,4,member"].map((row) => {
      const [name, n, isMember] = row.split(",");
      const cells = `<c t="str" ${isMember ? cellMark : ""}><v>${name}</v></c><c t="str"><v>${n}</v></c>`;
      return `<row ${isMember ? rowMark : ""}>${cells}</row>`;
    });
    const styles = '<cellXfs><xf numFmtId="0"/><xf numFmtId="0"><alignment indent="1"/></xf></cellXfs>';
    const parts = { "xl/s0.xml": `<a>${rows.join("")}</a>`, "xl/styles.xml": styles };
    expect((await read("xlsx", workbook({ Data: [] }, { parts }))).text).toBe("a\t1\nb\t2\nc\t4\n");
  });

  test("a formula above its rows gives them its name", async () => {
    const sum = (formula: string, value: number) => ({ xml: `><f>${formula}</f><v>${value}</v>` });
    const rows = [
      ["g", "c", "p", "n"],
      ["N", null, null, sum("D3+D6", 12)],
      [null, "x", null, sum("SUBTOTAL(9,D4:D5)", 3)],
      [null, null, "a", 1],
      [null, null, "b", 2],
      [null, "y", null, sum("SUM(D7:D8)", 9)],
      [null, null, "a", 4],
      [null, null, "b", 5],
      [null, null, "c", 6],
    ];
    expect((await read("xlsx", workbook({ Data: rows }))).rows.join("/")).toBe("N,x,a,1/N,x,b,2/N,y,a,4/N,y,b,5/,,c,6");
  });

  test("in a long file they are all found, or it is refused", async () => {
    const group = (name: string, rows: number) => `${name},${rows * 7}/${"a,3/b,11/".repeat(rows / 2)}`;
    expect((await csv(`p,n/${group("", 12_000)}${group("", 14_000)}`)).rows).toHaveLength(26_000);
    expect((await csv(`p,n/${group("World", 12_000)}`, { totals: "drop" })).rows).toHaveLength(12_000);
    await expect(csv(`p,n/${group("g", 4).repeat(2500)}`)).rejects.toMatchObject(refused(/too long.*totals=keep/));
  });

  test.each([3, 40, 700])("a long file with a subtotal below each %i rows is refused", async (size) => {
    const random = seeded(size);
    const groups = Array.from({ length: Math.ceil(11_000 / size) }, () => {
      const members = Array.from({ length: size }, () => 1 + random(5000));
      return [...members, members.reduce((sum, each) => sum + each)].map((n) => `k,${random(3)},${n}`).join("/");
    });
    await expect(csv(`p,code,n/${groups.join("/")}`)).rejects.toMatchObject(
      refused(/above it.*too long.*totals=keep/, size + 2),
    );
  });

  test("random outlines give their members alone", async () => {
    for (let seed = 1; seed <= 300; seed++) {
      const random = seeded(seed * 7919);
      const [depth, style, least] = [1 + random(3), random(3), -2000 * random(2)];
      const members: string[] = [];
      function branch(level: number): { sum: number; lines: string[] } {
        const below = level < depth ? Array.from({ length: 2 + random(3) }, () => branch(level + 1)) : [];
        const sum = level < depth ? below.reduce((all, each) => all + each.sum, 0) : least + 1 + random(99_999);
        const amount = (sum / 100).toFixed(2);
        if (level === depth) members.push(amount);
        const name = [`${",".repeat(level)}x${",".repeat(depth - level)}`, `${" ".repeat(level)}x`, "x"][style];
        return { sum, lines: [`${name},${amount}`, ...below.flatMap((each) => each.lines)] };
      }
      const lines = Array.from({ length: 2 + random(3) }, () => branch(0).lines).flat();
      const text = `${style === 0 ? "a,b,c,d".slice(0, depth * 2 + 1) : "a"},n/${lines.join("/")}`;
      if (style === 2) await expect(csv(text), text).rejects.toMatchObject(refused(/totals=drop/));
      const { rows } = await csv(text, style === 2 ? { totals: "drop" } : {});
      expect(
        rows.map((row) => row.at(-1)),
        text,
      ).toEqual(members);
    }
  });

  test("random data keeps its rows, even where one is the sum of the next", async () => {
    const runs = Number(process.env.RUNS ?? 1000);
    let refusals = 0;
    for (let seed = 1; seed <= runs; seed++) {
      const random = seeded(seed * 104_729);
      const draws = [
        () => 1 + random(3),
        () => random(20),
        () => 50 * (1 + random(12)),
        () => random(200) - 100,
        () => Math.floor(1000 / (1 + random(1000))),
        () => 1 + random(100_000),
      ];
      const values = Array.from({ length: 12 + random(seed % 10 ? 30 : 600) }, draws[seed % draws.length]);
      if (random(4) === 0) values.sort((one, other) => other - one);
      const planted = random(values.length - 2);
      values[planted] = values[planted + 1] + values[planted + 2];
      const text = `p,note,n/${values.map((value, at) => `k${at},${random(5) ? "x" : ""},${value}`).join("/")}`;
      const outcome = await csv(text).then(({ rows }) => rows.length, String);
      if (/totals=keep/.test(`${outcome}`)) refusals++;
      else expect(outcome, values.join()).toBe(values.length);
    }
    // Small numbers now and then do form a whole outline.
    expect(refusals).toBeLessThanOrEqual(runs / 1000);
  });
});

describe("tables side by side", () => {
  test.each([
    ["a shorter one on the right", "g,n,,p,m/N,1,,a,5/S,2,,a,6/W,4,,,", "D:E", "a,5/a,6"],
    ["a shorter one on the left", "g,n,,p,m/N,1,,a,5/S,2,,a,6/W,4,,b,7/,,,c,8", "D:E", "a,5/a,6/b,7/c,8"],
    ["one of the same length", "g,n,,p,m/N,1,,a,5/S,2,,b,6/W,4,,c,7", "D:E", "a,5/b,6/c,7"],
    ["one with the same header", "g,n,,g,n/N,1,,S,5/S,2,,S,6/W,4,,N,7", "D:E", "S,5/S,6/N,7"],
    ["one that starts lower", "g,n,,,/N,1,,,/S,2,,p,m/W,4,,a,5", "D:E", "a,5"],
    ["one with its own total", "g,n,,p,m/N,1,,a,5/S,2,,b,6/W,4,,Total,11/Total,7,,,", "D:E", "a,5/b,6"],
    ["a twin with no gap", "g,n,g,n/N,1,S,5/S,2,E,6/W,4,N,7", "C:D", "S,5/E,6/N,7"],
    ["a longer one with no gap", "g,n,p,m/N,1,a,5/S,2,b,6/W,4,c,7/,,d,8", "C:D", "a,5/b,6/c,7/d,8"],
  ])("%s needs `columns`", async (_, text, range, second) => {
    await expect(csv(text)).rejects.toMatchObject(refused(new RegExp(`columns=A:B or columns=${range} .*columns=A:`)));
    expect(await table(text, { columns: "A:B" })).toBe("N,1/S,2/W,4");
    expect(await table(text, { columns: range })).toBe(second);
  });

  test.each([
    ["names and figures", "g,p,,n,m/N,a,,1,5/S,b,,2,6"],
    ["figures that are still to come", "g,plan,,actual,gap/N,1,,2,1/S,2,,,"],
    ["the same figures for two years", "g,n,m,,n,m/N,1,2,,3,4/S,5,6,,7,8"],
    ["a last figure with no name", "g,p,,n/N,a,,1/S,b,,2/,,,9"],
    ["remarks", "g,n,,note/N,1,,late/S,2,,"],
    ["its names again", "g,n,,g,m/N,1,,N,5/S,2,,S,6"],
    ["names that repeat", "g,n,,p,m/N,1,,a,5/S,2,,a,6"],
    ["optional columns", "g,n,,why,refund/N,1,,,/S,2,,,/E,3,,late,3/W,4,,,"],
  ])("one table with a spacer before %s is read", async (_, text) => {
    expect((await csv(text)).rows).toHaveLength(text.split("/").length - 1);
  });

  test.each([
    ["a last row that lacks its first cells", "id,n,p,m", (at) => `k${at},1,a,2`, ",,a,2"],
    ["a join whose last row has no match", "id,n,id,m", (at) => `${at},1,${at % 3},2`, "20,1,,"],
    ["names given once for a group", "g,n,p,m", (at) => `${at % 5 === 4 ? "," : `k${at},1`},a,2`, ",,a,2"],
  ])("one table with %s is read", async (_, header, rowAt, last) => {
    const rows = Array.from({ length: 20 }, (_, at) => rowAt(at));
    expect((await csv([header, ...rows, last].join("/"))).rows).toHaveLength(21);
  });

  test("one table's formula drops no row of the other", async () => {
    const sum = { xml: "><f>SUM(B2:B3)</f><v>3</v>" };
    const rows = [
      ["g", "n", null, "p", "m"],
      ["N", 1, null, "a", 5],
      ["S", 2, null, "b", 6],
      ["Both", sum, null, "c", 7],
    ];
    for (const more of [[], [[null, null, null, "d", 8]]]) {
      const file = workbook({ Data: [...rows, ...more] });
      await expect(read("xlsx", file)).rejects.toMatchObject(refused(/column D/));
      expect((await read("xlsx", file, { columns: "A:B" })).rows).toHaveLength(2);
      expect((await read("xlsx", file, { columns: "d:e" })).rows).toHaveLength(3 + more.length);
    }
  });

  test("`columns` may say that they are one, and must be a range", async () => {
    expect(await table("g,n,,p,m/N,1,,a,5/S,2,,,", { columns: "A:E" })).toBe("N,1,a,5/S,2,,");
    await expect(csv("g,n/N,1", { columns: "2:3" })).rejects.toMatchObject(refused(/not a range/));
  });
});
