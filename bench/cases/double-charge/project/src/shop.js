import { randomUUID } from 'node:crypto';
import { post } from './serve.js';

export async function pay(port, amount) {
  const headers = { 'Idempotency-Key': randomUUID() };
  for (let attempt = 0; attempt < 4; attempt++) {
    const answer = await post(port, '/charge', { amount }, headers).catch((error) => ({ error }));
    if (!answer.error) return answer.receipt;
  }
  throw new Error('The payment failed');
}
