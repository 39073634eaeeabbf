import { PAGE_DATA_ID, type PageData } from "../shared/page/page-data.ts";
import { Dashboard } from "./dashboard.ts";
import { byId } from "./dom.ts";

const data: PageData = JSON.parse(byId(PAGE_DATA_ID).textContent ?? "");
new Dashboard(data);
