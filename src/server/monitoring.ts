import type { Redis } from 'ioredis';
import { withinMs } from '../queue/connection.ts';
import type { Metrics } from './metrics.ts';
import { matchesSecret } from './secret.ts';
import { answer, pathOf, type RequestHandler } from './server.ts';

const PROBE_MS = 2000;

/** Ready means that a delivery could be stored now. */
export function healthHandler(redis: Redis): RequestHandler {
  return async (request, response) => {
    if (pathOf(request) !== '/healthz') return false;
    const ready = redis.status === 'ready' && (await withinMs(PROBE_MS, redis.ping()).catch(() => null));
    return ready ? answer(response, 200, 'ok') : answer(response, 503, 'Redis cannot be reached');
  };
}

export function metricsHandler({ registry }: Metrics, token: string | undefined): RequestHandler {
  return async (request, response) => {
    if (pathOf(request) !== '/metrics') return false;
    if (token && !matchesSecret(request.headers.authorization ?? '', `Bearer ${token}`)) {
      return answer(response, 401, 'Send AGENT_FIX_METRICS_TOKEN as a bearer token');
    }
    const text = await withinMs(PROBE_MS, registry.metrics());
    response.writeHead(200, { 'content-type': registry.contentType }).end(text);
    return true;
  };
}
