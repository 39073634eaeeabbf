import { z } from "zod";
import { problemSchema } from "../answer-schemas.ts";
import { obligationSchema } from "../joins/obligation.ts";
import { rollupSchema } from "./check/rollups.ts";

export const stateSchema = z.enum(["updating", "ready", "failed"]);

/** The answer to a publish. */
export const reportSchema = z.object({
  slug: z.string(),
  version: z.int(),
  url: z.string().nullable().describe("Null in a dry run of a new dashboard"),
  state: stateSchema,
  mode_choices: z.array(z.string()),
  datasets: z.record(z.string(), z.object({ mode: z.string(), seed_rows: z.int() })),
  sizes: z.object({ island_bytes: z.int(), island_rows: z.int(), body_bytes: z.int() }),
  warnings: z.array(problemSchema),
  advisories: z.array(problemSchema),
  rollups: z.array(rollupSchema),
  obligations: z.array(obligationSchema),
  exposed_columns: z.record(z.string(), z.array(z.string())),
});

export type Report = z.infer<typeof reportSchema>;

/** The part of a report that the spec and its source decide. */
export type Findings = Omit<Report, "slug" | "version" | "url" | "state">;
