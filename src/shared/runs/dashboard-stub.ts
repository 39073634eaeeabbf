import type { AttemptApi } from "./attempt-api.ts";
import type { DashboardApi } from "./dashboard-api.ts";

/** The object of the dashboard with this id. */
export function dashboardStub(namespace: DurableObjectNamespace, id: string): DashboardApi & AttemptApi {
  return namespace.getByName(id) as unknown as DashboardApi & AttemptApi;
}
