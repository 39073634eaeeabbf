import { z } from "zod";
import { WEEKDAYS } from "../model/view.ts";
import { likelyMeant, quote } from "../suggest.ts";
import { datasetSchema } from "./dataset-schema.ts";
import { isSchedule, NAMED_SCHEDULES } from "./schedule.ts";
import { entries, exactlyOne, intent, label, name } from "./schema-parts.ts";
import { SLUG_PATTERN, SLUG_RULE } from "./slug.ts";
import { tileSchema } from "./tile-schema.ts";

function holds(test: () => unknown): boolean {
  try {
    return Boolean(test());
  } catch {
    return false;
  }
}

/** Abbreviations and offsets are out: PostgreSQL reads CET with no summer time, and +01:00 as west of Greenwich. */
function isTimeZone(timeZone: string): boolean {
  return /^(UTC|GMT|[A-Z]+\/[\w/+-]+)$/i.test(timeZone) && holds(() => new Intl.DateTimeFormat("en", { timeZone }));
}

function isLocale(locale: string): boolean {
  return holds(() => Intl.NumberFormat.supportedLocalesOf(locale).length > 0);
}

/** Short text that passes `test`. The message offers the likely one of `known`, or else `advice`. */
function setting(noun: string, test: (text: string) => boolean, known: () => string[], advice: string): z.ZodString {
  return z
    .string()
    .max(100, { abort: true })
    .refine(test, {
      error: ({ input }) => {
        const likely = likelyMeant(String(input), known());
        return `${quote(String(input))} is not ${noun}. ${likely ? `Did you mean ${quote(likely)}?` : advice}`;
      },
    });
}

const source = z.strictObject({
  connection: name.describe("`self` for the sample data, or a connection's name or id."),
  schedule: setting(
    "a schedule",
    isSchedule,
    () => NAMED_SCHEDULES,
    `Use ${NAMED_SCHEDULES.join(", ")}, or a five-field cron line that comes round, such as "30 7 * * 1-5".`,
  )
    .optional()
    .describe("`manual` (the default), `hourly`, `daily`, `weekly`, `monthly`, or a cron line."),
  timezone: setting(
    "a time zone",
    isTimeZone,
    () => ["UTC", ...Intl.supportedValuesOf("timeZone")],
    "Use UTC or an IANA name with its area, such as Europe/Berlin.",
  )
    .optional()
    .describe("Sets the schedule's clock, and the day on which an instant falls. The default is UTC."),
  week_start: z.enum(WEEKDAYS).optional().describe("The default is monday."),
  notify: z
    .url({ protocol: /^https?$/, error: "Write the webhook's http or https URL." })
    .optional()
    .describe("A webhook that hears when a run is held, fails or recovers."),
});

// These two are written into a style sheet, so they can hold nothing that ends a value or loads a resource.
const COLOUR =
  /^(#([\da-fA-F]{3,4}|[\da-fA-F]{6}|[\da-fA-F]{8})|[a-zA-Z]{3,20}|(rgba?|hsla?|oklch)\([\d.,%/ ]{5,40}\))$/;
const FONTS = /^(?=.{1,200}$)([\w-]+( [\w-]+)*|"[\w -]+"|'[\w -]+')(, ?([\w-]+( [\w-]+)*|"[\w -]+"|'[\w -]+'))*$/;
const COLOUR_ADVICE = 'Write a colour such as "#2563eb", in quotes: a bare # starts a YAML comment.';

const theme = z.strictObject({
  accent: z.string(COLOUR_ADVICE).regex(COLOUR, COLOUR_ADVICE).optional().describe("The main colour."),
  font: z
    .string()
    .regex(FONTS, 'List font families by name, such as "Inter, sans-serif".')
    .optional()
    .describe("Family names, or `sans`, `serif`, `mono` or `system`."),
  density: z.enum(["comfortable", "compact"]).optional().describe("How tightly the page is set."),
  mode: z.enum(["light", "dark", "auto"]).optional().describe("`auto` follows the reader's system."),
  css: z.string().optional().describe("Added after the page's own styles."),
});

/** It has no defaults and no transforms: a valid document is a `Spec` as it stands. */
export const specSchema = z
  .strictObject({
    dashies: z.literal(1).optional().describe("Accepted so that a Dashies spec can keep it."),
    title: label.describe("The page's heading."),
    slug: z
      .string()
      .regex(SLUG_PATTERN, SLUG_RULE)
      .optional()
      .describe("The dashboard's name in commands and calls. The command's default is the file's name."),
    description: z.string().max(4000).optional().describe("Plain text under the title."),
    intent,
    source: source.describe("Where the rows come from, and when they are read again."),
    datasets: entries(datasetSchema, "dataset", { most: 8, keyLength: 32 }).describe(
      "Each is a statement, with what to group by and what to measure.",
    ),
    tiles: z.array(tileSchema).min(1).max(64).optional().describe("Laid out in order, on a grid of 12 columns."),
    look: z
      .strictObject({ html: z.string().describe("The page's markup and scripts.") })
      .optional()
      .describe("A page of your own, in place of `tiles`."),
    layout: z
      .strictObject({
        columns: z.literal(12).optional().describe("Always 12."),
        max_width: z.int().min(320).max(4000).describe("In pixels.").optional(),
      })
      .optional()
      .describe("The page's width."),
    theme: theme.optional().describe("Colours, font and spacing."),
    locale: setting("a known locale", isLocale, () => [], "Use a tag such as en-GB or de-DE.")
      .optional()
      .describe("How numbers and dates are written. The default is en-US."),
    access: z
      .enum(["link", "private"])
      .optional()
      .describe("`private` opens only by a viewer token. With `link`, anyone who has the link sees it."),
  })
  .check(exactlyOne("tiles", "look"));

export type Spec = z.infer<typeof specSchema>;
