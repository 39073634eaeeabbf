import { isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from "yaml";
import type { Path } from "../json-pointer.ts";
import { quote } from "../suggest.ts";
import { MAX_PROBLEMS, YAML_LIMITS } from "./limits.ts";
import { type Fault, pastLimit, type Syntax, unreadable } from "./yaml-syntax.ts";

/** Where a value stands in the text; for one in a mapping, where its key does. */
export interface Place {
  offset: number;
  children?: Map<string, Place>;
}

export interface Data {
  value: unknown;
  place: Place;
  /** Keys that were left out of `value`. */
  faults: (Fault & { path: Path })[];
}

/** Here a number is a member: `007` may be text, and 9007199254740993 has more digits than a double. */
function holdsMembers(path: Path): boolean {
  if (path[0] === "tiles") return path[2] === "default" || path[2] === "stages";
  return path[0] === "datasets" && (path[4] === "domains" || path[4] === "where");
}

/** Plain data with aliases written out, within the limits. Throws `Unreadable`. */
export function toData({ root, longTexts }: Syntax): Data {
  const anchors = new Map<string, ParsedNode>();
  const targets = new Map<ParsedNode, ParsedNode>();
  const faults: Data["faults"] = [];
  let values = 0;
  let characters = 0;

  function leaveOut(offset: number, path: Path, message: string): void {
    if (faults.length <= MAX_PROBLEMS) faults.push({ offset, path, message });
  }

  /** An alias means the last anchor before it, however often it is read again. */
  function resolve(node: ParsedNode, repeated: boolean): ParsedNode {
    if (!isAlias(node)) {
      if (node.anchor && !repeated) anchors.set(node.anchor, node);
      return node;
    }
    const target = targets.get(node) ?? anchors.get(node.source);
    if (!target) throw unreadable(node.range[0], `No anchor ${quote(`&${node.source}`)} comes before this alias.`);
    targets.set(node, target);
    if (targets.size > YAML_LIMITS.aliases) throw pastLimit(node.range[0], YAML_LIMITS.aliases, "aliases");
    return target;
  }

  function scalar(node: Scalar.Parsed, keepDigits: boolean): unknown {
    const [offset] = node.range;
    const written = typeof node.value === "number" && keepDigits && String(node.value) !== node.source;
    const value = written ? node.source : (node.type === "QUOTE_DOUBLE" && longTexts.get(offset)) || node.value;
    if (typeof value !== "string") return value;
    characters += value.length;
    if (characters > YAML_LIMITS.characters) {
      throw pastLimit(offset, YAML_LIMITS.characters, "characters once its aliases are written out");
    }
    if (/[\0\p{Surrogate}]/u.test(value)) {
      throw unreadable(offset, "This text holds a NUL or half of a surrogate pair. Remove that escape.");
    }
    return value;
  }

  function mapping(node: YAMLMap.Parsed, path: Path, place: Place, repeated: boolean): Record<string, unknown> {
    if (node.items.length > YAML_LIMITS.mappingKeys) {
      throw pastLimit(place.offset, YAML_LIMITS.mappingKeys, "keys in one mapping");
    }
    const result: Record<string, unknown> = {};
    place.children = new Map();
    for (const pair of node.items) {
      const [offset] = pair.key.range;
      const keyNode = resolve(pair.key, repeated);
      if (!isScalar(keyNode)) throw unreadable(offset, "A key must be a plain name, not a list or a mapping.");
      const key = String(scalar(keyNode, true));
      if (key.length > YAML_LIMITS.keyLength) throw pastLimit(offset, YAML_LIMITS.keyLength, "characters in one key");
      const child = { offset };
      const value = read(pair.value, [...path, key], child, repeated);
      if (place.children.has(key)) {
        leaveOut(offset, [...path, key], `The key ${quote(key)} is given twice. Keep one.`);
      } else if (key === "__proto__") {
        leaveOut(offset, [...path, key], `${quote(key)} can't be a key. Rename it.`);
      } else {
        result[key] = value;
        place.children.set(key, child);
      }
    }
    return result;
  }

  function read(written: ParsedNode | null, path: Path, place: Place, insideAlias: boolean): unknown {
    if (++values > YAML_LIMITS.values) {
      throw pastLimit(place.offset, YAML_LIMITS.values, "values once its aliases are written out");
    }
    if (path.length > YAML_LIMITS.depth) throw pastLimit(place.offset, YAML_LIMITS.depth, "levels of nesting");
    if (written === null) return null;
    const node = resolve(written, insideAlias);
    const repeated = insideAlias || node !== written;
    if (isScalar(node)) return scalar(node, holdsMembers(path));
    if (isMap(node)) return mapping(node, path, place, repeated);
    const items = isAlias(node) ? [] : node.items;
    if (items.length > YAML_LIMITS.listEntries) {
      throw pastLimit(place.offset, YAML_LIMITS.listEntries, "entries in one list");
    }
    const children = new Map<string, Place>();
    place.children = children;
    return items.map((item, index) => {
      const child = { offset: item.range?.[0] ?? place.offset };
      children.set(String(index), child);
      return read(item, [...path, index], child, repeated);
    });
  }

  const place = { offset: root?.range[0] ?? 0 };
  return { value: read(root, [], place, false), place, faults };
}
