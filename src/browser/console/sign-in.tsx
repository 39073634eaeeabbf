import type { VNode } from "preact";
import { isRefusal } from "../refusals.ts";
import { call } from "./api.ts";
import { useAction } from "./hooks.ts";
import { Failure } from "./parts/feedback.tsx";
import { Button, Field, Form, type Values } from "./parts/forms.tsx";
import { signIn } from "./session.ts";

const UNKNOWN = "This server doesn't know that token. Check that you pasted all of it.";

async function tryToken(values: Values): Promise<void> {
  const token = values.token.trim();
  if (!/^[!-~]+$/.test(token)) throw new Error(UNKNOWN);
  await call("GET", "/v1/tokens", { token }).catch((error: unknown) => {
    if (isRefusal(error, 403)) throw new Error("That token's scope is too narrow. Use an author's token.");
    throw isRefusal(error, 401) ? new Error(UNKNOWN) : error;
  });
  signIn(token);
}

export function SignIn({ reason }: { reason?: string }): VNode {
  const action = useAction();
  document.title = "Sign in · Islet";
  return (
    <main class="sign-in">
      <div class="card">
        <h1 class="brand">Islet</h1>
        <p class="muted">From a file or a table to a dashboard.</p>
        <Form action={action} submit={tryToken}>
          <Field label="Token" hint="It is kept in this tab until you close it or sign out.">
            <input name="token" type="password" required autofocus />
          </Field>
          <Failure error={action.error ?? (reason ? new Error(reason) : undefined)} />
          <Button kind="primary" busy={action.busy}>
            Sign in
          </Button>
        </Form>
      </div>
      <p class="muted footnote">
        Any author can make you a token. A local server keeps its own in <code>.islet/token</code>. To read a dashboard
        you need only its link.
      </p>
    </main>
  );
}
