export const HOME_HEADERS = {
  "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
};

export const HOME_PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>Islet</title>
<style>
  body { font: 1rem/1.6 system-ui, sans-serif; max-width: 38rem; margin: 12vh auto; padding: 0 1.25rem }
  pre { padding: .75rem 1rem; border-radius: .5rem; background: #8882; overflow-x: auto }
</style>
<main>
  <h1>Islet</h1>
  <p>This server turns a short spec of SQL, measures and tiles into a dashboard at a link.</p>
  <p>Each dashboard has its own secret link, so none is listed here. Ask its author for it.</p>
  <p>Authors publish a spec, and get its link, with:</p>
  <pre>npx islet publish FILE --wait</pre>
  <p>See also the <a href="/openapi.json">API's description</a> and the <a href="/schema/v1.json">spec's schema</a>.</p>
</main>
</html>
`;
