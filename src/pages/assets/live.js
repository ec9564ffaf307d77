// Swaps in the page's new content until the run ends, keeping open what the reader opened.
const INTERVAL_MS = 2000;
let version = null;

async function refresh() {
  const response = await fetch(location.pathname, { headers: version ? { 'if-none-match': version } : {} });
  if (response.status !== 200) return;
  version = response.headers.get('etag');
  const fresh = new DOMParser().parseFromString(await response.text(), 'text/html');
  for (const { id, open } of document.querySelectorAll('details[id]')) {
    fresh.getElementById(id)?.toggleAttribute('open', open);
  }
  document.title = fresh.title;
  document.querySelector('main').replaceWith(fresh.querySelector('main'));
}

while (document.querySelector('main').dataset.live === 'true') {
  await new Promise((resolve) => setTimeout(resolve, INTERVAL_MS));
  // The server may be restarting; the next round tries again.
  if (!document.hidden) await refresh().catch(() => undefined);
}
