import type { CustomTile } from "../../model/view.ts";
import type { TileSpecOf } from "../../spec/tile-schema.ts";
import { quote } from "../../suggest.ts";
import type { Findings } from "../findings.ts";
import type { Scope } from "../scope.ts";
import { findDataset } from "../scope.ts";
import { dataTile } from "./parts.ts";

export function compileCustom(spec: TileSpecOf<"custom">, scope: Scope, scopes: Scope[], here: Findings): CustomTile {
  const { reads, html, js } = spec;
  for (const [index, key] of reads.entries()) findDataset(scopes, key, here.at("reads", index));
  if (spec.dataset !== undefined && !reads.includes(spec.dataset)) {
    here.at("dataset").refuse("reference", `Add ${quote(spec.dataset)} to "reads".`);
  }
  const dataset = spec.dataset ?? reads[0] ?? scope.key;
  return { type: "custom", ...dataTile(spec, scope, 12), dataset, reads, html, js };
}

/** A look is one custom tile with no card around it, which reads every dataset. */
export function compileLook(html: string, scopes: Scope[]): CustomTile {
  return { type: "custom", w: 12, dataset: scopes[0].key, reads: scopes.map(({ key }) => key), html, bare: true };
}
