import type { Range } from "../tokens.ts";
import { type Derived, type Expression, type FromItem, partsOf, type Select, type Target } from "../tree.ts";
import { type Context, type Node, only, type Placed, unknown } from "./node.ts";
import { aliasOf } from "./row-sources.ts";
import type { Text } from "./text.ts";

/** A PIVOT is a select that groups by the columns that it doesn't name, with a filtered aggregate for each value. */
export function readPivot(node: Node, input: FromItem, range: Range, context: Context): Derived {
  const { text } = context;
  const {
    aggregate_functions: aggregates,
    value_column,
    value_source,
    alias,
  } = only(node, "table aggregate_functions value_column value_source alias");
  if (!value_source.List || value_column.length > 1) throw unknown("a PIVOT on unlisted values or several columns");
  const inside = text.inside(range[0] + 1);
  const starts = [inside[0] - 1, ...text.find(inside, (word) => word === ",")];
  const subject = context.place(value_column[0], context).value;
  const used = [subject];

  const cells = value_source.List.flatMap((member: Node) => {
    const value = context.place(member.expr, context);
    const label = member.alias ? text.name(member.alias) : labelOf(value, aggregates[0].alias, text);
    const { span } = value.value;
    const filter: Expression = {
      kind: "operation",
      span,
      operator: "=",
      args: [subject, { kind: "constant", span, value: label }],
    };
    return aggregates.map((aggregate: Node, index: number): Target => {
      // The parser doesn't say where these calls start.
      aggregate.expr.Function.name[0].Identifier.at = text.span([starts[index] + 1, starts[index] + 1]).start;
      const call = context.place(aggregate.expr, context).value;
      if (call.kind !== "call") throw unknown("a PIVOT of an expression");
      used.push(call);
      const isNamed = aggregate.alias && (aggregates.length > 1 || text.dialect !== "databricks");
      const words = isNamed ? [label, text.name(aggregate.alias)] : [label];
      const name = (text.dialect === "bigquery" ? words.reverse() : words).join("_");
      return { kind: "value", name, value: { ...call, filter, aggregateSyntax: true } };
    });
  });

  const except = [...new Set(used.flatMap(partsOf).flatMap((part) => (part.kind === "column" ? part.name : [])))];
  const span = { start: input.span.start, end: text.span(range).end };
  const query: Select = {
    kind: "select",
    span,
    body: span,
    limited: false,
    distinct: false,
    targets: [{ kind: "star", qualifier: [], except }, ...cells],
    from: [input],
    fromSpan: input.span,
    groupBy: [],
    groupsByAll: true,
    pivot: true,
  };
  return { kind: "derived", span, lateral: false, query, ...aliasOf(alias, text) };
}

/** Snowflake keeps a value's quotes in its column's name, and BigQuery starts no name with a digit. */
function labelOf({ range }: Placed, hasPrefix: boolean, text: Text): string {
  if (text.dialect === "snowflake") return text.written(range);
  const name = text.nameAt(range[1]);
  return text.dialect === "bigquery" && !hasPrefix ? name.replace(/^\d/, "_$&") : name;
}
