import { Dashboard } from "./dashboard.ts";
import { readPageData } from "./dom.ts";

const AGE_MS = 30_000;

// The exported file's entry point. It watches no status, so its data only gets older.
const dashboard = new Dashboard(readPageData(document));
setInterval(() => dashboard.showAge(), AGE_MS);
