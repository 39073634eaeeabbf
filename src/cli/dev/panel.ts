import { html, raw } from "hono/html";
import { excerptOf, type SpecFile } from "../../shared/problem-lines.ts";
import type { Problem } from "../../shared/problems.ts";
import { counted } from "../../shared/words.ts";
import type { Previewer } from "./previewer.ts";

const STYLE = `
:host { all: initial; display: block; position: sticky; top: 0; z-index: 1000; font: 14px/1.45 system-ui, sans-serif }
section { background: #1d2026; color: #eceef2; padding: 12px 24px; max-height: 45vh; overflow: auto; border-bottom: 3px solid #f2b84b }
section.refused { border-color: #ff7b72 }
h2, summary { font-size: 14px; font-weight: 600; margin: 0 }
summary { cursor: pointer }
h2 span { font-weight: 400; color: #b4bac6 }
pre { font: 13px/1.5 ui-monospace, monospace; margin: 10px 0 0; padding: 3px 0; background: #2b303a; border-radius: 4px; overflow-x: auto }
pre span { display: inline-block; width: 4ch; margin-right: 2ch; text-align: right; color: #b4bac6 }
p { margin: 4px 0 0; overflow-wrap: anywhere }
b { font-weight: 600; color: #f2b84b }
.error b { color: #ff9a93 }
.busy { position: fixed; right: 16px; bottom: 16px; padding: 6px 14px; border-radius: 16px; background: #1d2026; color: #eceef2 }`;

/** The page keeps its filters in its fragment, which a reload leaves alone. A shadow root keeps the theme's CSS out. */
function script(edition: number): string {
  return `const host = document.createElement("islet-dev");
const root = host.attachShadow({ mode: "open" });
document.body.prepend(host);
// A sandboxed page has no storage, but its name outlives a reload.
if (window.name) scrollTo(0, Number(window.name));
addEventListener("pagehide", () => (window.name = scrollY));
const events = new EventSource(location.pathname + "/saves");
events.onmessage = ({ data }) => {
  const { edition, panel } = JSON.parse(data);
  if (edition === ${edition}) root.innerHTML = panel;
  else location.reload();
};
events.onerror = () => {
  root.querySelector("[role=status]").innerHTML = '<p class="busy">islet dev has stopped</p>';
};`;
}

export const EMPTY_PAGE = `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>islet dev</title>
<meta name="color-scheme" content="light dark"><link rel="icon" href="data:,"></head><body style="margin: 0"></body></html>`;

export function withPanel(page: string, edition: number): string {
  return page.replace("<head>", `<head><script type="module">${script(edition)}</script>`);
}

function listed(problems: Problem[], severity: string, file?: SpecFile): unknown[] {
  return problems.map(({ code, path, message, line }) => {
    const excerpt = file && excerptOf(file, line);
    return html`${excerpt && html`<pre><span>${line}</span>${excerpt}</pre>`}
<p class="${severity}"><b>${code}${!excerpt && path && ` ${path}`}</b> ${message}</p>`;
  });
}

/** Errors are in full view. Warnings are folded, since the figures below them are the saved spec's. */
export function panelOf({ outcome: { file, errors, warnings }, edition, busy }: Previewer): string {
  const below =
    edition > 0 ? "The figures below are from the last good save." : "The page appears with the first good save.";
  const refused = html`<section class="refused" role="alert" tabindex="0">
<h2>${file?.path ?? "This save"} has ${counted(errors.length, "problem")}. <span>${below}</span></h2>
${listed(errors, "error", file)}</section>`;
  const warned = html`<section><details><summary>${counted(warnings.length, "warning")}</summary>
${listed(warnings, "warning", file)}</details></section>`;
  return String(html`<style>${raw(STYLE)}</style>${errors.length > 0 ? refused : warnings.length > 0 && warned}
<div role="status">${busy && html`<p class="busy">Publishing…</p>`}</div>`);
}
