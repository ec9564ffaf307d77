import type http from 'node:http';

/** Why a site sent no answer. `name` is what was refused, where that is not the host. */
export interface Lack {
  name?: string;
  why: string;
}

/** Answers in the place of some hosts, so that the sandbox needs no route to them. */
export interface Site {
  readonly hosts: readonly string[];
  answer(url: URL, request: http.IncomingMessage, response: http.ServerResponse): Promise<Lack | null>;
}
