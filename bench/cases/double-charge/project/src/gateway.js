import { post, serve } from './serve.js';

const FORWARDED = ['Accept-Language', 'Idempotency-Key', 'X-Request-Id'];
const bank = Number(process.argv[2]);

function forwardedHeaders({ headers }) {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => FORWARDED.includes(name)));
}

serve('gateway', (body, request) =>
  post(bank, request.url, body, forwardedHeaders(request)).catch(() => ({ error: 'bad gateway' })),
);
