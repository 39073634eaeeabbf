import { refusal } from "../../shared/problems.ts";

const MAX_BYTES = 512 * 1024;
const DISCARD_MS = 1000;

/** Past the limit it reads on for a moment and keeps nothing, as a client cut off while sending sees only a reset. */
export async function readQueryBody({ body }: Request): Promise<string> {
  const decoder = new TextDecoder();
  let text = "";
  let size = 0;
  let giveUpAt: number | undefined;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size <= MAX_BYTES) text += decoder.decode(chunk, { stream: true });
    else giveUpAt ??= Date.now() + DISCARD_MS;
    if (giveUpAt !== undefined && Date.now() > giveUpAt) break;
  }
  if (size > MAX_BYTES) throw refusal(413, "too_large", `A query may be ${MAX_BYTES / 1024} KiB at most.`);
  return text + decoder.decode();
}
