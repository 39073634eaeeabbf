import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../../shared/words.ts";
import { call, path } from "../api.ts";
import { useAction, useGet } from "../hooks.ts";
import { AskButton } from "../parts/dialog.tsx";
import { Await, Empty } from "../parts/feedback.tsx";
import { Button, Form } from "../parts/forms.tsx";
import { Masthead } from "../parts/layout.tsx";
import { href } from "../route.ts";
import { type Column, Columns } from "./columns.tsx";
import { FirstDashboard } from "./first-dashboard.tsx";

interface Listing {
  tables: { name: string; columns: Column[] }[];
  truncated: boolean;
}

export function Tables({ connection }: { connection: string }): VNode {
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState<string>();
  const loaded = useGet<Listing>(path`/v1/connections/${connection}/schema` + (search && path`?search=${search}`));
  const searching = useAction();
  if (chosen) {
    return (
      <>
        <Masthead title={chosen} note={`A table of ${connection}`}>
          <Button onClick={() => setChosen(undefined)}>Back to the tables</Button>
        </Masthead>
        <FirstDashboard connection={connection} table={chosen} />
      </>
    );
  }
  return (
    <>
      <Masthead title={connection} above={<a href={href("connections")}>Connections</a>}>
        <Form action={searching} submit={async (values) => setSearch(values.search?.trim() ?? "")}>
          <div class="actions">
            <input
              name="search"
              type="search"
              aria-label="Part of a table's name"
              placeholder="Table"
              defaultValue={search}
            />
            <Button>Search</Button>
          </div>
        </Form>
      </Masthead>
      <Await loaded={loaded}>
        {({ tables, truncated }) =>
          tables.length === 0 ? (
            <Empty title="No tables">
              <p>{whyNone(connection, search)}</p>
            </Empty>
          ) : (
            <ul class="card rows">
              {tables.map(({ name, columns }) => (
                <li key={name}>
                  <details class="grow">
                    <summary>
                      <strong>{name}</strong> <span class="muted">{counted(columns.length, "column")}</span>
                    </summary>
                    <Columns columns={columns} />
                  </details>
                  {connection === "uploads" && <DeleteUpload table={name} onDeleted={loaded.reload} />}
                  <Button label={`Make a dashboard from ${name}`} onClick={() => setChosen(name)}>
                    Make a dashboard
                  </Button>
                </li>
              ))}
              {truncated && <li class="muted">There are more tables. Search for the one that you want.</li>}
            </ul>
          )
        }
      </Await>
    </>
  );
}

function whyNone(connection: string, search: string): VNode | string {
  if (search) return `No table's name has "${search}" in it.`;
  if (connection === "uploads") return <a href={href("upload")}>Upload a file</a>;
  return "This connection's login may read none. Grant it the ones that you want.";
}

function DeleteUpload({ table, onDeleted }: { table: string; onDeleted(): void }): VNode {
  const remove = (): Promise<void> => call("DELETE", path`/v1/uploads/${table}`).then(onDeleted);
  return (
    <AskButton text="Delete" label={`Delete ${table}`} title={`Delete ${table}?`} verb="Delete" danger submit={remove}>
      <p>Its rows are lost, unless you still have the file.</p>
    </AskButton>
  );
}
