import { html, raw } from "hono/html";
import { hasPicture } from "../tiles/figure-tile.ts";
import { tileFrame } from "../tiles/frame.ts";
import { pageContext, queriesByTile, resultsByTile } from "../tiles/queries.ts";
import { defaultSelection } from "../tiles/selection.ts";
import type { Html, PageContext } from "../tiles/tile.ts";
import { activeFilters, dataAge, notices } from "./chrome.ts";
import { explorePanel } from "./explore.ts";
import { PAGE_DATA_ID, type PageData } from "./page-data.ts";
import { styleSheet } from "./style.ts";

/** Runs before the first paint, so that a link with filters of its own never shows the first view's figures. */
const HIDE_FIRST_VIEW = `if(location.hash.length>1)document.documentElement.classList.add("unanswered")`;

const NO_NETWORK = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

const WAITING = {
  updating: html`<div class="waiting" role="status"><i class="spinner"></i><h2>Updating</h2><p>The data is on its way. The dashboard will appear here by itself.</p></div>`,
  failed: html`<div class="waiting" role="status"><h2>No data yet</h2><p>The data could not be loaded. The dashboard will appear here once its author has fixed that.</p></div>`,
};

/** Neighbouring filters share a bar, and the tiles between bars a grid. The first bar also holds the chips. */
function layOut(frames: Html[], page: PageContext): Html[] {
  const groups: { isBar: boolean; frames: Html[] }[] = [];
  page.view.tiles.forEach((tile, index) => {
    const isBar = tile.type === "filter";
    const last = groups.at(-1);
    if (last?.isBar === isBar) last.frames.push(frames[index]);
    else groups.push({ isBar, frames: [frames[index]] });
  });
  if (!groups.some((group) => group.isBar)) groups.unshift({ isBar: true, frames: [] });
  groups.find((group) => group.isBar)?.frames.push(html`<div id="active">${activeFilters(page)}</div>`);
  return groups.map(({ isBar, frames }) =>
    isBar
      ? html`<div class="bar" role="group" aria-label="Filters">${frames}</div>`
      : html`<div class="grid">${frames}</div>`,
  );
}

function dashboard({ view, firstView }: PageData): Html {
  const selection = defaultSelection(view);
  const page = firstView
    ? { view, selection, filters: firstView.query.filters ?? {}, tileState: {} }
    : pageContext(view, selection, new Date());
  const results = firstView && resultsByTile(queriesByTile(page), firstView.answer.results);
  const frames = view.tiles.map((tile, index) => tileFrame(tile, index, results?.[index], page));
  return html`<div id="tiles">${layOut(frames, page)}</div>`;
}

/** In a bundle these sequences stand only in literals, where the escape means the same and can't end the element. */
function inlineScript(script: string): Html {
  return html`<script type="module">${raw(script.replace(/<(?=!--|\/script)/gi, "\\x3c"))}</script>`;
}

/** In CSS an escaped slash is a slash, and it can't end the element. */
function authorStyle(css: string): Html {
  return html`<style>${raw(css.replaceAll("</", "<\\/"))}</style>`;
}

/** The whole page. Its first figures need no script and no further request. */
export function renderPage(data: PageData): string {
  const { view, status, firstView, island, standalone } = data;
  const waiting = status.state === "ready" ? undefined : WAITING[status.state];
  const refreshedAt = firstView?.answer.refreshed_at ?? status.refreshed_at;
  const json = JSON.stringify({ view, status, firstView, island }).replaceAll("<", "\\u003c");
  return String(html`<!doctype html>
<html lang="${view.locale}"${standalone && html` class="standalone"`}>
<head>
<meta charset="utf-8">
${standalone && html`<meta http-equiv="Content-Security-Policy" content="${NO_NETWORK}">`}
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${view.title}</title>
<link rel="icon" href="data:,">
<style>${raw(styleSheet(view))}</style>
${view.theme.css && authorStyle(view.theme.css)}
<script>${raw(HIDE_FIRST_VIEW)}</script>
${waiting && html`<noscript><meta http-equiv="refresh" content="5"></noscript>`}
${!standalone && html`<script type="module" src="/assets/page.js"></script>`}
${!standalone && view.tiles.some(hasPicture) && html`<link rel="modulepreload" href="/assets/plots.js">`}
</head>
<body>
<main>
<header class="masthead"><div><h1>${view.title}</h1>${view.description && html`<p>${view.description}</p>`}</div>
<p id="age">${refreshedAt && dataAge(refreshedAt, view)}</p></header>
<div id="notices" role="status">${notices(status.stale && !waiting ? ["stale"] : [])}</div>
<p id="announcer" class="unseen" aria-live="polite"></p>
${waiting ?? dashboard(data)}
${!waiting && explorePanel(view, standalone !== undefined)}
</main>
<script type="application/json" id="${PAGE_DATA_ID}">${raw(json)}</script>
${standalone && inlineScript(standalone.script)}
</body>
</html>`);
}
