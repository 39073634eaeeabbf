import type { View } from "../../shared/model/view.ts";
import { themeRules } from "../../shared/page/theme.ts";

const THEME = themeRules({ theme: {}, layout: {} } as View);

/** The console holds an author's token, so it runs only its own script, talks only to its server, and can't be framed. */
function policy(nonce: string): string {
  return [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    "img-src data:",
    "connect-src 'self'",
    "frame-src 'self'",
    "frame-ancestors 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join("; ");
}

/** The console's empty page. All that it shows comes from /v1. */
export function homePage(): Response {
  const nonce = crypto.randomUUID();
  const page = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Islet</title>
<style nonce="${nonce}">${THEME}</style>
<link nonce="${nonce}" rel="stylesheet" href="/assets/console.css">
<script nonce="${nonce}" type="module" src="/assets/console.js"></script>
</head>
<body><noscript>Islet's console needs JavaScript. Its API is described at /openapi.json.</noscript></body>
</html>
`;
  return new Response(page, {
    headers: {
      "Content-Type": "text/html; charset=utf-8",
      "Content-Security-Policy": policy(nonce),
      "Cache-Control": "no-store",
      "Referrer-Policy": "no-referrer",
      "X-Content-Type-Options": "nosniff",
    },
  });
}
