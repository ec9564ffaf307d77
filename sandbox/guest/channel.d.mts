import type { Duplex, Readable, Writable } from 'node:stream';

/** Bytes both ways, with back-pressure. Destroying it with an error hands the message to the peer. */
export interface Stream extends Duplex {
  readonly id: number;
  /** Sends a small JSON value, which the peer receives as a `note` event. */
  note(value: unknown): void;
}

export interface ChannelOptions {
  input: Readable;
  output: Writable;
  side: 'worker' | 'supervisor';
  onStream(stream: Stream, request: unknown): void;
  /** The peer broke the protocol. */
  onFault(error: Error): void;
}

export class Channel {
  constructor(options: ChannelOptions);
  open(request: object): Stream;
  stream(id: number): Stream | undefined;
  /** Fails every stream, now and later, with this error. */
  close(error: Error): void;
}
