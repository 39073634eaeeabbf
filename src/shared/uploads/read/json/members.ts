import { numberText } from "../copy-text.ts";
import { LIMITS } from "../limits.ts";
import type { Scalar } from "./events.ts";

const WHOLE_NUMBER = /^-?\d+$/;

/** What a member of the top object holds. */
export interface Member {
  key: string;
  kind: "scalar" | "array" | "object";
  /** Of its values, with `array` and `object` for those that are nested. NULL has none. */
  types: Set<string>;
  size: number;
  /** Its first keys, joined. */
  keys: string;
  isNumbered: boolean;
}

/** Describes the first members of the top object, which tell how its table is laid out. */
export class Members {
  readonly first: Member[] = [];
  count = 0;
  /** Their keys are 0, 1, 2 and so on. */
  areCounted = true;
  private current: Member | undefined;

  see(type: string, key: string | undefined, depth: number): void {
    if (depth === 1 && key !== undefined) {
      this.areCounted &&= key === numberText(this.count);
      const kind = type === "array" || type === "object" ? type : "scalar";
      this.current = undefined;
      if (this.count++ > LIMITS.columns) return;
      this.current = {
        key: key.slice(0, LIMITS.keyLength),
        kind,
        types: new Set(),
        size: 0,
        keys: "",
        isNumbered: true,
      };
      this.first.push(this.current);
    } else if (depth === 2 && this.current) {
      const member = this.current;
      if (type !== "null") member.types.add(type);
      if (member.size++ >= 10 || key === undefined) return;
      member.keys += `${key.slice(0, 40)}\n`;
      member.isNumbered &&= WHOLE_NUMBER.test(key);
    }
  }

  /** They are objects, and either their keys or the keys in them are row numbers. */
  get areNumbered(): boolean {
    const { first } = this;
    const hasNumbers = first.every(({ key }) => WHOLE_NUMBER.test(key)) || first.every(({ isNumbered }) => isNumbered);
    return hasNumbers && first.every(({ kind }) => kind === "object");
  }

  /** Each is a column, as pandas writes a table by default, and not a record under its id. */
  get areColumns(): boolean {
    const { first, count } = this;
    const [one] = first;
    const isAlike = ({ kind, size, keys }: Member): boolean =>
      kind === one.kind && size === one.size && keys === one.keys;
    if (!one || one.kind === "scalar" || count > LIMITS.columns || !first.every(isAlike)) return false;
    if (one.kind === "array") return count > 1 || !one.types.has("array");
    if (one.isNumbered) return true;
    const hasOneType = ({ types }: Member): boolean => types.size < 2 && !types.has("array") && !types.has("object");
    return !first.every(({ key }) => WHOLE_NUMBER.test(key)) && first.every(hasOneType);
  }
}

export function typeOf(value: Scalar): string {
  return value === null ? "null" : typeof value === "object" ? "number" : typeof value;
}
