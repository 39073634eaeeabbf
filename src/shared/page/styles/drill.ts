export const DRILL_RULES = `
@media (hover: hover) { .tile:not(:hover, :focus-within) .tool { opacity: 0; } }
/* The file would hold the figures of other filters. */
[aria-busy="true"] .figures:not(.answered) [data-action="csv"] { visibility: hidden; }
.live [data-drill] { cursor: pointer; }
.live [data-drill]:hover { text-decoration: underline dotted; text-decoration-thickness: 1px; text-underline-offset: 0.2em; }
[data-drill]:focus-visible { outline-offset: -2px; }

.drill { width: min(1040px, 100vw - 24px); max-width: none; max-height: none; padding: 0; border: 1px solid var(--line); border-radius: 12px; background: var(--card); box-shadow: var(--shadow); color: inherit; }
.drill::backdrop { background: #0006; }
.drill > div { display: flex; flex-direction: column; max-height: min(780px, 100dvh - 26px); padding: 14px var(--pad); }
.drill header { display: flex; justify-content: space-between; align-items: center; gap: 12px; }
.drill h2 { font-size: 17px; font-weight: 620; overflow-wrap: anywhere; }
.drill header button { flex: none; width: 36px; height: 36px; margin-inline-end: -10px; border-radius: 8px; color: var(--muted); font-size: 20px; text-align: center; }
.drill ul { display: flex; flex-wrap: wrap; gap: 6px; padding: 0; list-style: none; }
.drill li { padding: 2px 10px; border-radius: 12px; background: var(--grid); font-size: 12.5px; overflow-wrap: anywhere; }
.drill .scroll { flex: 1; min-height: 96px; max-height: none; margin-top: 12px; overscroll-behavior: contain; }
.drill [aria-busy="true"] tbody { opacity: 0.3; }
.drill th { white-space: nowrap; }
.drill td:not(.number) { max-width: 32em; overflow: hidden; text-align: start; text-overflow: ellipsis; white-space: pre; }
.drill td i { color: var(--muted); }
.drill [aria-sort] { color: var(--ink); }
.drill [aria-sort="ascending"] button::after { content: " ↑" / ""; }
.drill [aria-sort="descending"] button::after { content: " ↓" / ""; }
.drill footer { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; padding-top: 12px; border-top: 1px solid var(--line); }
.drill footer p { flex: 1 1 12em; color: var(--muted); font-size: 12.5px; }
.drill footer button { height: 34px; padding: 0 14px; border-radius: 6px; background: var(--grid); font-size: 13px; font-weight: 550; }
.drill footer button:last-child { background: var(--ink); color: var(--card); }
.drill [aria-disabled="true"] { opacity: 0.4; cursor: default; }
@media (max-width: 520px) { .drill footer p { flex-basis: 100%; } .drill footer button:last-child { margin-inline-start: auto; } }
@media (pointer: coarse) { .drill footer button { height: 42px; } }
`;
