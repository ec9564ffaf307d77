// Keeps the page up to date until the run ends. It changes only what differs, so scroll, focus and folds stay.
const INTERVAL_MS = 2000;
const PATIENCE_MS = 20_000;
const outage = document.querySelector('#outage');
let version = null;
let renderedAt = performance.now();

// The server gives each clock's reading, as the reader's own may be wrong.
function tick() {
  for (const clock of document.querySelectorAll('[data-elapsed]')) {
    const seconds = Math.floor((Number(clock.dataset.elapsed) + performance.now() - renderedAt) / 1000);
    clock.textContent = seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  }
}

async function refresh() {
  const response = await fetch(location.origin + location.pathname + location.search, {
    headers: version ? { 'if-none-match': version } : {},
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  if (response.status === 304) return;
  const fresh = new DOMParser().parseFromString(await response.text(), 'text/html');
  if (response.status > 500 || !fresh.querySelector('main[data-live]')) throw new Error('The server is not well');
  version = response.headers.get('etag');
  renderedAt = performance.now();
  document.title = fresh.title;
  globalThis.Idiomorph.morph(document.querySelector('main'), fresh.querySelector('main'), {
    ignoreActiveValue: true,
    callbacks: { beforeAttributeUpdated: (name) => name !== 'open' },
  });
  tick();
}

const ticking = setInterval(tick, 250);
while (document.querySelector('main').dataset.live === 'true') {
  await new Promise((resolve) => setTimeout(resolve, INTERVAL_MS));
  if (document.hidden) continue;
  outage.hidden = await refresh().then(
    () => true,
    () => false,
  );
}
clearInterval(ticking);
