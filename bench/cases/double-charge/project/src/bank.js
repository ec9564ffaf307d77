import { serve } from './serve.js';

const receipts = new Map();
let charged = 0;
let repliesToLose = 0;

serve('bank', (body, request, response) => {
  if (request.url === '/lose-replies') return (repliesToLose = body.count);
  if (request.url === '/total') return charged;
  const key = request.headers['idempotency-key'] ?? Symbol('no key');
  if (!receipts.has(key)) {
    charged += body.amount;
    receipts.set(key, { receipt: receipts.size + 1 });
  }
  if (repliesToLose-- > 0) response.destroy();
  return receipts.get(key);
});
