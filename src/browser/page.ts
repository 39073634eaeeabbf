import { PAGE_DATA_ID, type PageData } from "../shared/page/page-data.ts";
import { Dashboard } from "./dashboard.ts";
import { byId } from "./dom.ts";
import { watchStatus } from "./watch-status.ts";

const data: PageData = JSON.parse(byId(PAGE_DATA_ID).textContent ?? "");
const dashboard = data.status.state === "ready" ? new Dashboard(data) : undefined;

watchStatus({
  eager: data.status.state === "updating",
  onStatus(status) {
    // Another state or version is another page. The fragment keeps the filters.
    const versionChanged = status.state === "ready" && status.version !== data.status.version;
    if (status.state !== data.status.state || versionChanged) location.reload();
    else dashboard?.noteStatus(status);
  },
  onGone: () => (dashboard ? dashboard.noteGone() : location.reload()),
  onTick: () => dashboard?.showAge(),
});
