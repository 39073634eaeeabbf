import { memberText, memberValue } from "../model/members.ts";
import type { DimensionView, View } from "../model/view.ts";
import type { Problem } from "../problems.ts";
import type { Dictionary } from "./dictionary.ts";
import type { Snapshot } from "./snapshot.ts";

const EXAMPLES = 5;

/** Members that the spec doesn't expect. They are kept in every figure; the author is only told. */
export async function memberWarnings(view: View, snapshot: Snapshot): Promise<Problem[]> {
  const warnings: Problem[] = [];
  for (const { key, dimensions, tables } of view.datasets) {
    const table = tables.lattice ?? tables.rows;
    if (table === undefined || !snapshot.has(table)) continue;
    for (const dimension of dimensions) {
      const path = `/datasets/${key}/dimensions/${dimension.key}`;
      const members = snapshot.dataset(table).dictionary(dimension.key);
      const outside = await outsideDomains(dimension, members);
      if (outside) warnings.push({ code: "outside_domains", path: `${path}/domains`, message: outside });
      if (dimension.buckets !== undefined && members.size > dimension.buckets) {
        const message = `"${dimension.key}" holds ${members.size} dates, more than its ${dimension.buckets} buckets. All are kept.`;
        warnings.push({ code: "past_buckets", path: `${path}/buckets`, message });
      }
    }
  }
  return warnings;
}

async function outsideDomains({ key, domains }: DimensionView, members: Dictionary): Promise<string | undefined> {
  if (!domains) return undefined;
  const declared = new Set(domains.map((value) => memberText(value, members.kind)));
  const first = await members.texts(Array.from({ length: declared.size + EXAMPLES + 1 }, (_, id) => id));
  const outside = [...first.values()].filter((text) => !declared.has(text));
  if (outside.length === 0) return undefined;
  const examples = outside.slice(0, EXAMPLES).map((text) => JSON.stringify(memberValue(text, members.kind)));
  const more = outside.length > EXAMPLES ? " and more" : "";
  return `"${key}" has members outside its domains: ${examples.join(", ")}${more}. They are kept, after the declared ones.`;
}
