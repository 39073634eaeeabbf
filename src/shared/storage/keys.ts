// Where everything lives in the bucket. Only a pointer is ever rewritten.

export function pointerKey(link: string): string {
  return `links/${link}.json`;
}

export function dashboardPrefix(dashboard: string): string {
  return `dashboards/${dashboard}/`;
}

export function revisionPrefix(dashboard: string, revision: number): string {
  return `${dashboardPrefix(dashboard)}revisions/${revision}/`;
}

export function snapshotPrefix(dashboard: string, snapshot: string): string {
  return `${dashboardPrefix(dashboard)}snapshots/${snapshot}/`;
}
