import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { tableNameFor } from "../../../shared/uploads/table-name.ts";
import { counted } from "../../../shared/words.ts";
import { isRefusal } from "../../refusals.ts";
import { useAction } from "../hooks.ts";
import { Failure, Warnings, Working } from "../parts/feedback.tsx";
import { Button, Field, Form, type Values } from "../parts/forms.tsx";
import { Card, Masthead } from "../parts/layout.tsx";
import { href } from "../route.ts";
import { Columns } from "./columns.tsx";
import { FirstDashboard } from "./first-dashboard.tsx";
import { bodyOf, ENDINGS, type Sent, sendFile } from "./send-file.ts";
import { optionsAskedFor, UploadOptions } from "./upload-options.tsx";

export function Upload(): VNode {
  const [file, setFile] = useState<File>();
  return (
    <>
      <Masthead title={file?.name ?? "Upload a file"} note={!file && "It becomes a table, and a first dashboard."}>
        {file && <Button onClick={() => setFile(undefined)}>Choose another file</Button>}
      </Masthead>
      {file ? <Reading file={file} /> : <DropZone onFile={setFile} />}
    </>
  );
}

function DropZone({ onFile }: { onFile(file: File): void }): VNode {
  const [isOver, setOver] = useState(false);
  const action = useAction();
  function take(files: FileList | null | undefined): void {
    setOver(false);
    action.run(async () => {
      if (files?.length !== 1) throw new Error("Drop one file at a time.");
      bodyOf(files[0]);
      onFile(files[0]);
    });
  }
  return (
    <>
      <Failure error={action.error} />
      <label
        class={`empty drop ${isOver ? "over" : ""}`}
        onDragOver={() => setOver(true)}
        onDragLeave={() => setOver(false)}
        onDrop={(event) => take(event.dataTransfer?.files)}
      >
        <strong>Drop a file here</strong>
        <span class="muted">CSV, TSV, Excel, JSON or Parquet, up to 100 MiB</span>
        <span class="button primary">Choose a file</span>
        <input
          class="unseen"
          type="file"
          accept={ENDINGS.join()}
          onChange={(event) => take(event.currentTarget.files)}
        />
      </label>
    </>
  );
}

function Reading({ file }: { file: File }): VNode {
  const [given, setGiven] = useState<Values>({ table: tableNameFor(file.name.replace(/\.\w+$/, "")) });
  const [uploaded, setUploaded] = useState<Sent>();
  const [isAdjusting, setAdjusting] = useState(false);
  const action = useAction();
  async function send(values: Values): Promise<void> {
    setGiven(values);
    setUploaded(await sendFile(file, values));
    setGiven({ ...values, replace: values.table });
    setAdjusting(false);
  }
  useEffect(() => void action.run(() => send(given)), []);

  if (action.busy || !(uploaded || action.error)) return <Working>Uploading and reading the file…</Working>;
  if (uploaded && !isAdjusting) {
    return (
      <>
        <Card title={`The table ${uploaded.table} has ${counted(uploaded.rows, "row")}`}>
          <Columns columns={uploaded.columns} />
          <Warnings title="Check how the file was read" problems={uploaded.warnings} />
          <div class="actions">
            <Button onClick={() => setAdjusting(true)}>Read it another way</Button>
          </div>
        </Card>
        {uploaded.replaced ? (
          <Replaced table={uploaded.table} />
        ) : (
          <FirstDashboard connection="uploads" table={uploaded.table} />
        )}
      </>
    );
  }
  const advice = action.error?.message ?? uploaded?.warnings.map(({ message }) => message).join(" ") ?? "";
  const mayReplace = isRefusal(action.error, 409) || isRefusal(action.error, 412) || given.replace === given.table;
  return (
    <Card title="How should the file be read?">
      <Form action={action} submit={send}>
        <Failure error={action.error} />
        <Field label="Table name">
          <input name="table" required defaultValue={given.table} />
        </Field>
        {mayReplace && (
          <label class="check">
            <input type="checkbox" name="replace" value={given.table} defaultChecked={given.replace === given.table} />
            Replace the rows of {given.table}, and refresh the dashboards that read it
          </label>
        )}
        <UploadOptions asked={optionsAskedFor(advice)} given={given} />
        <div class="actions">
          <Button kind="primary">Upload</Button>
        </div>
      </Form>
    </Card>
  );
}

/** Its dashboards may be all that the author wants, so another is made only on request. */
function Replaced({ table }: { table: string }): VNode {
  const [wantsAnother, setWantsAnother] = useState(false);
  if (wantsAnother) return <FirstDashboard connection="uploads" table={table} />;
  return (
    <Card title="The table was replaced">
      <p class="muted">The dashboards that read it are refreshing, and keep their specs and links.</p>
      <div class="actions">
        <a class="button primary" href={href("dashboards")}>
          See the dashboards
        </a>
        <Button onClick={() => setWantsAnother(true)}>Make a new dashboard</Button>
      </div>
    </Card>
  );
}
