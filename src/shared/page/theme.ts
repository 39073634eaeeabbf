import type { View } from "../model/view.ts";

const SANS = `Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif`;
const FONT_STACKS = new Map([
  ["sans", SANS],
  ["system", "system-ui, sans-serif"],
  ["serif", `Charter, "Iowan Old Style", Georgia, serif`],
  ["mono", `ui-monospace, "SF Mono", Menlo, Consolas, monospace`],
]);

/** For light and for dark. Any two, and Other, stay apart under each kind of colour blindness: a test holds that. */
const PALETTE = [
  ["#3565d6", "#6191ff"],
  ["#df912e", "#f1a824"],
  ["#44a796", "#67c7a2"],
  ["#a83b71", "#cb6ca3"],
  ["#95ccfd", "#c1e0fb"],
  ["#6c4800", "#9c7d33"],
  ["#af8eca", "#9458c6"],
  ["#172858", "#c1c781"],
  ["#d8c91f", "#f3e65d"],
  ["#c65739", "#da98be"],
];

/** An author's value goes into the style sheet only if it can't end its declaration or fetch anything. */
function plain(value: string | undefined, pattern: RegExp): string | undefined {
  return value !== undefined && pattern.test(value) ? value : undefined;
}

function fontFamily(font: string | undefined): string {
  const names = plain(font, /^[\p{L}\p{N} ,'"._-]+$/u);
  if (!names) return SANS;
  const families = names.split(",").map((written) => {
    const name = written.replace(/['"]/g, "").trim();
    return FONT_STACKS.get(name) ?? (/^(sans-serif|monospace|system-ui|ui-[a-z-]+)$/.test(name) ? name : `"${name}"`);
  });
  return [...families, SANS].join(", ");
}

/** The custom properties that the rest of the style sheet, and the charts, are drawn with. */
export function themeRules({ theme, layout }: Pick<View, "theme" | "layout">): string {
  const accent = plain(theme.accent, /^(#[\da-f]{3,8}|[a-z]+|(rgb|hsl|oklch)a?\([\w\s.,%/-]+\))$/i);
  const compact = theme.density === "compact";
  return `:root {
color-scheme: ${theme.mode === "light" || theme.mode === "dark" ? theme.mode : "light dark"};
--font: ${fontFamily(theme.font)};
--max-width: ${Number(layout.maxWidth ?? 1360)}px;
--gap: ${compact ? 8 : 16}px;
--pad: ${compact ? 12 : 20}px;
--row: ${compact ? 4 : 8}px;
--brand: #3565d6;
--accent: light-dark(var(--brand), oklch(from var(--brand) max(l, 0.68) c h));
--accent-ink: color-mix(in oklab, var(--accent) 70%, var(--ink));
--accent-wash: color-mix(in srgb, var(--accent) 10%, var(--card));
--page: light-dark(#f6f7f9, #0f1115);
--card: light-dark(#fff, #181b21);
--ink: light-dark(#161a22, #e9ebf0);
--muted: light-dark(#5f6877, #9aa3b2);
--line: light-dark(#e2e5ea, #2a2f38);
--grid: light-dark(#eef0f3, #23272f);
--other: light-dark(#aab1bd, #616a79);
--warning: light-dark(#fff5dc, #33290f);
--shadow: 0 8px 28px light-dark(#161a2224, #000a);
${PALETTE.map(([light, dark], place) => `--series-${place}: light-dark(${light}, ${dark});`).join("")}
}
${accent ? `@supports (color: ${accent}) { :root { --brand: ${accent}; } }` : ""}`;
}
