import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { TokenSummary } from "../../shared/operations/summaries.ts";
import { call, path } from "./api.ts";
import { useGet } from "./hooks.ts";
import { AskButton } from "./parts/dialog.tsx";
import { Await } from "./parts/feedback.tsx";
import { Copyable, Field } from "./parts/forms.tsx";
import { Card, Masthead, Time } from "./parts/layout.tsx";

type NewToken = TokenSummary & { token: string };

export function Tokens(): VNode {
  const loaded = useGet<{ tokens: TokenSummary[] }>("/v1/tokens");
  const [made, setMade] = useState<NewToken>();
  const tokens = loaded.value?.tokens ?? [];
  const make = (body: object): Promise<void> =>
    call<NewToken>("POST", "/v1/tokens", { body }).then(setMade).then(loaded.reload);
  return (
    <>
      <Masthead title="Tokens" note="Give each person or job its own, so that one can be revoked alone.">
        <AskButton kind="primary" text="New token" title="New token" verb="Make token" submit={make}>
          <Field label="Name" hint="Who or what will use it.">
            <input name="name" required />
          </Field>
          <Field label="Scope">
            <select name="scope">
              <option value="author">author: everything in this workspace</option>
              <option value="refresh">refresh: start refreshes and read their runs</option>
              <option value="embed">embed: only make viewer tokens</option>
              {tokens.some(({ current, scope }) => current && scope === "admin") && (
                <option value="admin">admin: also make workspaces</option>
              )}
            </select>
          </Field>
        </AskButton>
      </Masthead>
      {made && tokens.some(({ id }) => id === made.id) && (
        <Card title={`The token for ${made.name}`}>
          <p class="muted">Copy it now. It is not shown again.</p>
          <Copyable label="New token" text={made.token} />
        </Card>
      )}
      <Await loaded={loaded}>
        {() => (
          <ul class="card rows">
            {tokens.map((token) => (
              <TokenRow key={token.id} token={token} onRevoked={loaded.reload} />
            ))}
          </ul>
        )}
      </Await>
    </>
  );
}

function TokenRow({ token, onRevoked }: { token: TokenSummary; onRevoked(): void }): VNode {
  const { id, name, scope, current, created_at } = token;
  const revoke = (): Promise<void> => call("DELETE", path`/v1/tokens/${id}`).then(onRevoked);
  return (
    <li>
      <div class="grow">
        <strong>{name}</strong> {current && <span class="badge">In use here</span>}
        <p class="muted">
          {scope} · made <Time at={created_at} />
        </p>
      </div>
      <AskButton text="Revoke" label={`Revoke ${name}`} title={`Revoke ${name}?`} verb="Revoke" danger submit={revoke}>
        <p>
          Whatever uses it is refused from now on. {current && "You are signed in with it, and will be signed out."}
        </p>
      </AskButton>
    </li>
  );
}
