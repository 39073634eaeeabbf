import type { VNode } from "preact";
import { Field, type Values } from "../parts/forms.tsx";
import { labelOf } from "../wording.ts";

const HINTS = {
  locale: "How the file writes numbers and dates.",
  sheet: "A workbook's sheet, or a JSON object's array.",
  header_row: "The row that names the columns, from 1. With 0 there is none.",
  columns: "The columns that hold the table, such as D:F.",
  encoding: "Such as windows-1252 or utf-16.",
  totals: "For a row that may be a total of others, or data.",
};

const LOCALES = {
  "": "Work it out from the file",
  "en-US": "1,234.5 and month first: 12/31/2026 (en-US)",
  "en-GB": "1,234.5 and day first: 31/12/2026 (en-GB)",
  "de-DE": "1.234,5 and day first: 31.12.2026 (de-DE)",
};

const CHOICES: Record<string, Record<string, string>> = {
  locale: LOCALES,
  totals: { "": "Ask if there is one", drop: "It is a total: leave it out", keep: "It is data: keep it" },
};

/** The options that a refusal tells its reader to pass. */
export function optionsAskedFor(message: string): string[] {
  return Object.keys(HINTS).filter((name) => new RegExp(`\\b${name}=|\\bpass ${name}\\b`, "i").test(message));
}

/** Those that were asked for or given are in sight, and the rest a click away. */
export function UploadOptions({ asked, given }: { asked: string[]; given: Values }): VNode {
  const fields = (inSight: boolean): VNode[] =>
    Object.entries(HINTS)
      .filter(([name]) => (asked.includes(name) || name in given) === inSight)
      .map(([name, hint]) => (
        <Field key={name} label={labelOf(name)} hint={hint}>
          {name in CHOICES ? (
            <select name={name}>
              {Object.entries(CHOICES[name]).map(([choice, meaning]) => (
                <option key={choice} value={choice} selected={choice === given[name] || undefined}>
                  {meaning}
                </option>
              ))}
            </select>
          ) : (
            <input name={name} defaultValue={given[name]} />
          )}
        </Field>
      ));
  return (
    <>
      {fields(true)}
      <details>
        <summary>More options</summary>
        <div class="stack">{fields(false)}</div>
      </details>
    </>
  );
}
