/** Turns a vendor's SQL into PostgreSQL's, and throws on what the vendor would reject. It knows only a part of each. */
import { readFile } from "node:fs/promises";
import postgres from "postgres";
import type { DialectName } from "../../src/shared/sources/dialect.ts";
import { tokensOf } from "../../src/shared/sources/dialects/lexing.ts";
import { VENDORS } from "./vendors.ts";

const SQLSERVER_OPERATORS = `
  drop operator if exists + (text, text), = (boolean, int);
  create operator + (leftarg = text, rightarg = text, function = textcat);
  create operator = (leftarg = boolean, rightarg = int, function = sqlserver.is_bit)`;

/** Defines every vendor's functions. Only SQL Server needs operators too. */
export async function installVendorFunctions(databaseUrl: string, dialect: DialectName = "sqlserver"): Promise<void> {
  const sql = postgres(databaseUrl, { max: 1, onnotice: () => {} });
  try {
    // Several stand-ins may share a database.
    const functions = await readFile(new URL("vendor-functions.sql", import.meta.url), "utf8");
    await sql.unsafe(
      `select pg_advisory_xact_lock(1); ${functions} ${dialect === "sqlserver" ? SQLSERVER_OPERATORS : ""}`,
    );
  } finally {
    await sql.end();
  }
}

/** Between the vendor's name for a column and PostgreSQL's, either way. Snowflake folds up where PostgreSQL folds down. */
export function vendorName(dialect: DialectName, name: string): string {
  if (dialect !== "snowflake") return dialect === "postgres" ? name : name.toLowerCase();
  if (name === name.toUpperCase()) return name.toLowerCase();
  return name === name.toLowerCase() ? name.toUpperCase() : name;
}

/** A token's text, or what stands between a pair of parentheses. */
type Node = string | Node[];

const wordOf = (node: Node | undefined) => (typeof node === "string" ? node.toLowerCase() : "");
const isQuoted = (text: string) => text.length > 1 && /^[rR]?['"`[]|^\$\w*\$/.test(text);
const split = (nodes: Node[], separator: string): Node[][] => {
  const at = nodes.findLastIndex((node) => wordOf(node) === separator);
  return at < 0 ? [nodes] : [...split(nodes.slice(0, at), separator), nodes.slice(at + 1)];
};

function nested(tokens): Node[] {
  const open: Node[][] = [[]];
  tokens.forEach(({ text, start }, at) => {
    const nodes = open.at(-1);
    const last = nodes.at(-1);
    // The lexer cuts operators and numbers into single characters.
    const joins = typeof last === "string" && tokens[at - 1].end === start;
    const isOperator = joins && /^[-<>=!|:~]+$/.test(last + text);
    const isNumber = joins && /^\d+\.?\d*(e[-+]?\d*)?$/i.test(last + text);
    if (text === "(") open.push([]);
    else if (text === ")") open.at(-2).push(open.pop());
    else if (isOperator || isNumber) nodes[nodes.length - 1] += text;
    else nodes.push(text);
  });
  if (open.length !== 1) throw new Error("Syntax error: a parenthesis is never closed");
  return open[0];
}

function quoted(dialect: DialectName, text: string): string {
  const { nameQuotes } = VENDORS[dialect];
  const [, raw, mark] = /^([rR]?)('''(?=.*[^'].*''')|"""|\$\w*\$|.)/s.exec(text);
  const width = dialect === "bigquery" || mark[0] === "$" ? mark.length : 1;
  let inner = text.slice(raw.length + width, -width);
  const isName = nameQuotes.includes(mark[0]);
  const close = text.at(-1);
  const escapes = dialect === "bigquery" || (dialect !== "sqlserver" && !isName);
  if (!raw && mark[0] !== "$") {
    const pattern = new RegExp(`\\${close}{2}${escapes ? "|\\\\." : ""}`, "gs");
    inner = inner.replace(pattern, (pair) => (pair[0] === "\\" && { n: "\n", r: "\r", t: "\t" }[pair[1]]) || pair[1]);
  }
  if (!isName) return `'${inner.replaceAll("'", "''")}'`;
  const parts = dialect === "bigquery" ? inner.split(".").slice(-2) : [inner];
  return parts.map((part) => `"${vendorName(dialect, part).replaceAll('"', '""')}"`).join(".");
}

function typeOf(dialect: DialectName, nodes: Node[]): string {
  const name = nodes.map(wordOf).join(" ").trim();
  const type = VENDORS[dialect].types[name];
  if (!type) throw new Error(`Type not found: ${name}`);
  const size = nodes.find(Array.isArray);
  if (type === "varchar") return `varchar(${size?.join("") ?? 256})`;
  return size && type === "numeric" ? `numeric(${size.join("")})` : type;
}

function call(dialect: DialectName, name: string, inside: Node[]): string | undefined {
  const { calls, defined, cubeColumns } = VENDORS[dialect];
  const args = () => split(inside, ",").map((arg) => write(dialect, arg));
  if (name === "cast" || name === "try_cast") {
    const at = inside.findLastIndex((node) => wordOf(node) === "as");
    const [value, type] = [write(dialect, inside.slice(0, at)), typeOf(dialect, inside.slice(at + 1))];
    return name === "cast" ? `cast(${value} as ${type})` : `sqlserver.try_cast(${value}, cast(null as ${type}))`;
  }
  if (name === "cube" && args().length > cubeColumns) throw new Error(`CUBE takes at most ${cubeColumns} columns`);
  if (defined.includes(name)) return `${dialect}.${name}(${args()})`;
  return Object.hasOwn(calls, name) ? calls[name](...args()) : undefined;
}

/** TOP, APPLY, collations, LIKE's classes, and the rules for a subquery's ORDER BY and OPTION. */
function fromTransactSql(nodes: Node[], isSubquery: boolean): Node[] {
  const words = nodes.map(wordOf);
  if (isSubquery && words[0] === "select") {
    if (words.includes("option")) throw new Error("Incorrect syntax near the keyword 'option'");
    if (words.includes("order") && !words.includes("top") && !words.includes("offset")) {
      throw new Error("ORDER BY is invalid in a subquery with no TOP or OFFSET");
    }
  }
  return nodes.flatMap((node, at) => {
    const [before, word, after] = [words[at - 1], words[at], words[at + 1]];
    if (word === "option" || before === "option" || (word === "n" && after?.[0] === "'")) return [];
    if (word === "with" && at === 0) return ["with", "recursive"];
    if (word === "apply" && before === "cross") return ["join", "lateral"];
    if (word === "like" && after.includes("[")) return ["similar", "to"];
    if (before !== "collate") return [node];
    if (!/_bin2(_utf8)?$/.test(word)) throw new Error(`No binary collation is called ${node}`);
    return ["pg_catalog.ucs_basic"];
  });
}

function withLimit(nodes: Node[]): Node[] {
  const top = nodes.findIndex((node, at) => wordOf(node) === "top" && /select|distinct/.test(wordOf(nodes[at - 1])));
  return top < 0 ? nodes : [...nodes.toSpliced(top, 2), "limit", nodes[top + 1]];
}

function write(dialect: DialectName, given: Node[], isSubquery = false): string {
  const nodes = withLimit(dialect === "sqlserver" ? fromTransactSql(given, isSubquery) : given);
  const texts: string[] = [];
  for (let at = 0; at < nodes.length; at++) {
    const [node, next] = [nodes[at], nodes[at + 1]];
    if (dialect === "redshift" && wordOf(node) === "approximate") continue;
    const called = Array.isArray(next) ? call(dialect, wordOf(node), next) : undefined;
    if (called !== undefined) at++;
    if (Array.isArray(node)) texts.push(`(${write(dialect, node, true)})`);
    else texts.push(called ?? (isQuoted(node) ? quoted(dialect, node) : node));
  }
  return texts.join(" ");
}

/** The ways of joining an array's elements that PostgreSQL spells otherwise. */
const ARRAY_JOINS: Partial<Record<DialectName, [RegExp, string][]>> = {
  bigquery: [[/(unnest \([^()]*\)) (?:as )?(\w+) with offset as (\w+)/gi, "$1 with ordinality as $2 ($2, $3)"]],
  redshift: [
    [/, (\w+ \. \w+) (?:as )?(\w+) at (\w+)/gi, ", unnest($1) with ordinality as $2 ($2, $3)"],
    [/, (\w+ \. (?:pieces|sizes)) as (\w+)/gi, ", unnest($1) as $2"],
  ],
  databricks: [[/lateral view (\S+\([^()]*\)) (\S+) as ([\w"]+(?: , [\w"]+)?)/gi, "cross join lateral $1 as $2 ($3)"]],
};

export function translate(dialect: DialectName, sql: string): string {
  if (dialect === "postgres") return sql;
  const { lexicon, rejects } = VENDORS[dialect];
  const tokens = tokensOf(sql, lexicon);
  const words = tokens.map(({ text }) => (isQuoted(text) ? text[0] : text.toLowerCase())).join(" ");
  for (const pattern of rejects) {
    const found = pattern.exec(words);
    if (found) throw new Error(`Syntax error: ${dialect} has no "${found[0]}"`);
  }
  const written = write(dialect, nested(tokens));
  return (ARRAY_JOINS[dialect] ?? []).reduce((text, [theirs, ours]) => text.replace(theirs, ours), written);
}
