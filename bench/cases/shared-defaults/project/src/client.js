import { resolveOptions } from './options.js';

export function createClient({ plugins = [], transport, ...options }) {
  return async function send(path, overrides = {}) {
    const request = resolveOptions(options, overrides, { path });
    for (const plugin of plugins) plugin(request);
    let response;
    for (let attempt = 0; attempt < request.retry.attempts; attempt++) {
      response = await transport(request);
      if (!request.retry.statuses.includes(response.status)) break;
    }
    return response;
  };
}
