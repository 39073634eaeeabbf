import { type Path, valueAt } from "../json-pointer.ts";
import { type SchemaFault, schemaFaults } from "./faults.ts";
import type { Spec } from "./schema.ts";

export interface Salvaged {
  spec: Spec;
  /** False if the connection or a statement is a stand-in, so that nothing may be run. */
  runnable: boolean;
}

const MAX_ROUNDS = 8;

/** Without one of these, its mapping would mean something else and draw problems that the author doesn't have. */
const DEFINING_KEYS = new Set<PropertyKey | undefined>(["column", "dataset"]);

/** What takes the place of a part that can't be left out. Each compiles with no problem of its own. */
const STAND_INS: { at: RegExp; value: unknown; runnable: boolean }[] = [
  { at: /^title$/, value: "Untitled", runnable: true },
  { at: /^tiles$/, value: [{ type: "text", body: "" }], runnable: true },
  { at: /^tiles\0\d+$/, value: { type: "text", body: "" }, runnable: true },
  { at: /^datasets\0[^\0]*\0measures\0[^\0]*$/, value: { formula: "0" }, runnable: true },
  { at: /^datasets\0[^\0]*\0dimensions\0[^\0]*$/, value: {}, runnable: true },
  { at: /^datasets\0[^\0]*\0sql$/, value: "select", runnable: false },
  { at: /^source$/, value: { connection: "unknown" }, runnable: false },
];

/** Takes out or replaces what is at fault. Returns whether the spec may still be run. */
function remove(document: unknown, path: Path): boolean {
  const key = path.at(-1);
  const parent = valueAt(document, path.slice(0, -1));
  if (key === undefined || typeof parent !== "object" || parent === null) return true;
  const standIn = STAND_INS.find(({ at }) => at.test(path.join("\0")));
  if (standIn) {
    Reflect.set(parent, key, structuredClone(standIn.value));
    return standIn.runnable;
  }
  const removable = !Array.isArray(parent) && Object.hasOwn(parent, key) && !DEFINING_KEYS.has(key);
  return removable ? Reflect.deleteProperty(parent, key) : remove(document, path.slice(0, -1));
}

function mend(document: unknown, { path, unknownKey, missing }: SchemaFault): boolean {
  if (!unknownKey) return remove(document, missing?.[0] ?? path);
  const parent = valueAt(document, path.slice(0, -1));
  const key = String(path.at(-1));
  if (typeof parent !== "object" || parent === null) return true;
  if (unknownKey.meant) Reflect.set(parent, unknownKey.meant, Reflect.get(parent, key));
  return Reflect.deleteProperty(parent, key);
}

/**
 * Cuts the faults out of a document, in place, so that the rest can still be compiled for its problems.
 * The result is only for finding those: it is never published.
 */
export function salvage(document: unknown, found: SchemaFault[]): Salvaged | undefined {
  let faults = found;
  let runnable = true;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const open = faults.filter(({ badName }) => !badName);
    if (open.length === 0) return { spec: document as Spec, runnable };
    // Two faults at one place would take its parent out too.
    for (const fault of new Map(open.map((fault) => [fault.path.join("\0"), fault])).values()) {
      runnable = mend(document, fault) && runnable;
    }
    faults = schemaFaults(document);
  }
  return undefined;
}
