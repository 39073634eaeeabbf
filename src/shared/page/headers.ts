/** Never `allow-same-origin`: a page holds an author's content, and must not act as the host that serves it. */
export const PAGE_HEADERS: Record<string, string> = {
  "Content-Type": "text/html; charset=utf-8",
  "Content-Security-Policy": "sandbox allow-scripts allow-downloads allow-popups; base-uri 'none'; object-src 'none'",
  // The link is the secret.
  "Referrer-Policy": "no-referrer",
  "X-Robots-Tag": "noindex",
  "X-Content-Type-Options": "nosniff",
  "Cache-Control": "no-store",
};
