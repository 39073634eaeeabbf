import { z } from "zod";

/** What is known about whether a dataset's joins repeat the rows that its measures read. */
export const obligationSchema = z.object({
  dataset: z.string(),
  constructs: z.array(z.string()),
  status: z.enum(["verified", "open"]),
  message: z.string(),
});

export type Obligation = z.infer<typeof obligationSchema>;
