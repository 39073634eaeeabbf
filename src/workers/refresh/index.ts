import type { Attempt } from "../../shared/runs/attempt-api.ts";
import { runAttempt } from "./attempt.ts";
import type { RefreshEnv } from "./env.ts";
import { Slot } from "./slot.ts";

const slot = new Slot();

export default {
  async queue(batch: MessageBatch<Attempt>, env: RefreshEnv): Promise<void> {
    for (const message of batch.messages) {
      await runAttempt(env, slot, message.body);
      message.ack();
    }
  },
} satisfies ExportedHandler<RefreshEnv, Attempt>;
