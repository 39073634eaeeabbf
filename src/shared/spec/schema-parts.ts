import { z } from "zod";
import { isMapping, type Path } from "../json-pointer.ts";
import { quote } from "../suggest.ts";

export const MAX_MEMBERS = 200;

/** The name of something declared elsewhere, which the compiler looks up. */
export const name = z.string().min(1).max(200);
export const label = z.string().min(1).max(120);
export const intent = z.string().describe("Why this is here. Authors get it back; readers never see it.").optional();

export const member = z.union([z.string().max(1000), z.number(), z.boolean(), z.null()], {
  error: "A member is text, a number, true, false or null.",
});
export const members = z.array(member).min(1).max(MAX_MEMBERS);
export const bound = z.union([z.string().max(1000), z.number()], { error: "An end of a range is a date or a number." });

export type Complain = (path: Path, message: string, params?: object) => void;

/** A rule across the keys of a mapping. It runs even if some values are wrong, so that one pass finds everything. */
export function rule(test: (value: Record<string, unknown>, complain: Complain) => void): z.core.$ZodCheck<object> {
  return z.superRefine(
    (value: object, context) =>
      test({ ...value }, (path, message, params) =>
        context.addIssue({ code: "custom", path: [...path], message, params }),
      ),
    { when: ({ value }) => isMapping(value) },
  );
}

export function exactlyOne(...keys: string[]): z.core.$ZodCheck<object> {
  const choices = keys.map(quote).join(" or ");
  return rule((value, complain) => {
    const [first, second] = keys.filter((key) => value[key] !== undefined);
    if (first === undefined) complain([], `Add ${choices}.`, { missing: keys });
    else if (second !== undefined) complain([second], `Keep only one of ${quote(first)} and ${quote(second)}.`);
  });
}

/** `key`, unless it is false, means nothing without `other`. */
export function needs(key: string, other: string): z.core.$ZodCheck<object> {
  return rule((value, complain) => {
    if (value[key] === undefined || value[key] === false || value[other] !== undefined) return;
    complain([key], `${quote(key)} goes with ${quote(other)}. Add that, or remove ${quote(key)}.`);
  });
}

/** Named entries. The names are checked apart from the entries, so that a bad name hides nothing in its entry. */
export function entries<Entry extends z.ZodType>(
  entry: Entry,
  noun: string,
  { most, keyLength }: { most: number; keyLength: number },
): z.ZodRecord<z.ZodString, Entry> {
  const pattern = new RegExp(`^[a-z][a-z0-9_]{0,${keyLength - 1}}$`);
  const check = rule((value, complain) => {
    const keys = Object.keys(value);
    if (keys.length === 0) complain([], `Declare at least one ${noun}.`);
    if (keys.length > most) complain([], `There are ${keys.length} ${noun}s, and the limit is ${most}.`);
    for (const key of keys.filter((key) => !pattern.test(key))) {
      const advice = `Use up to ${keyLength} lower-case letters, digits and _, starting with a letter.`;
      complain([key], `${quote(key)} can't name a ${noun}. ${advice}`, { badName: true });
    }
  });
  return z
    .record(z.string(), entry)
    .check(check)
    .meta({ minProperties: 1, maxProperties: most, propertyNames: { pattern: pattern.source } });
}
