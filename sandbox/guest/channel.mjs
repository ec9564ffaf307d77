// Many streams over one pair of pipes. The worker and the supervisor both load this file.
// A frame is a type (1 byte), a stream id (4), a length (4) and a payload.
import { Duplex } from 'node:stream';

const FRAME = { open: 0, data: 1, end: 2, reset: 3, credit: 4, note: 5 };
const HEADER_BYTES = 9;
const MAX_PAYLOAD_BYTES = 8 * 2 ** 20;
/** What a stream may send ahead of its reader, so that a slow reader stalls no other stream. */
const WINDOW_BYTES = 2 ** 20;
const MAX_STREAMS = 4096;

class Stream extends Duplex {
  #send;
  #credit = WINDOW_BYTES;
  #owed = 0;
  #blockedWrite = null;
  #peerEnded = false;
  #peerGone = false;

  constructor(id, send) {
    super({ highWaterMark: 2 ** 16 });
    this.id = id;
    this.#send = send;
    // The peer may reset a stream at any time, even before its user listens.
    this.on('error', () => {});
  }

  note(value) {
    if (!this.destroyed) this.#send(FRAME.note, Buffer.from(JSON.stringify(value)));
  }

  receive(type, payload) {
    if (type === FRAME.data) {
      this.#owed += payload.length;
      if (this.#owed > WINDOW_BYTES) throw new Error('a stream overran its window');
      if (this.push(payload)) this._read();
    } else if (type === FRAME.end) {
      this.#peerEnded = true;
      this.push(null);
    } else if (type === FRAME.credit) {
      this.#credit += payload.readUInt32BE();
      this.#blockedWrite?.();
    } else if (type === FRAME.note) {
      this.emit('note', JSON.parse(payload));
    } else if (type === FRAME.reset) {
      this.#reset(JSON.parse(payload));
    } else {
      throw new Error(`unknown frame type ${type}`);
    }
  }

  #reset({ message, code }) {
    this.#peerGone = true;
    this.#blockedWrite?.();
    if (message) this.destroy(Object.assign(new Error(String(message)), { code }));
    else if (this.#peerEnded && !this.readableEnded) this.once('end', () => this.destroy());
    else this.destroy();
  }

  _read() {
    if (this.#owed < WINDOW_BYTES / 4) return;
    const credit = Buffer.allocUnsafe(4);
    credit.writeUInt32BE(this.#owed);
    this.#owed = 0;
    this.#send(FRAME.credit, credit);
  }

  _write(chunk, encoding, done) {
    this.#blockedWrite = null;
    if (this.#peerGone) return done();
    const size = Math.min(chunk.length, this.#credit);
    this.#credit -= size;
    if (size > 0) this.#send(FRAME.data, Buffer.from(chunk.subarray(0, size)));
    if (size === chunk.length) return done();
    this.#blockedWrite = () => this._write(chunk.subarray(size), encoding, done);
  }

  _final(done) {
    this.#send(FRAME.end);
    done();
  }

  _destroy(error, done) {
    const endedBothWays = this.#peerEnded && this.writableFinished;
    if (!this.#peerGone && (error || !endedBothWays)) {
      this.#send(FRAME.reset, Buffer.from(JSON.stringify({ message: error?.message, code: error?.code })));
    }
    done(error);
  }
}

export class Channel {
  #streams = new Map();
  #chunks = [];
  #buffered = 0;
  #needed = HEADER_BYTES;
  #failure = null;
  #nextId;
  #output;
  #onStream;
  #onFault;

  constructor({ input, output, side, onStream, onFault }) {
    this.#nextId = side === 'worker' ? 1 : 2;
    this.#output = output;
    this.#onStream = onStream;
    this.#onFault = onFault;
    input.on('data', (chunk) => this.#take(chunk));
  }

  open(request) {
    if (this.#failure) throw this.#failure;
    const payload = Buffer.from(JSON.stringify(request));
    if (payload.length > MAX_PAYLOAD_BYTES) throw new Error('The request is too large for the sandbox.');
    const stream = this.#add(this.#nextId);
    this.#nextId += 2;
    this.#send(FRAME.open, stream.id, payload);
    return stream;
  }

  stream(id) {
    return this.#streams.get(id);
  }

  close(error) {
    this.#failure ??= error;
    for (const stream of this.#streams.values()) stream.destroy(this.#failure);
  }

  #add(id) {
    const stream = new Stream(id, (type, payload) => this.#send(type, id, payload));
    this.#streams.set(id, stream);
    return stream.once('close', () => this.#streams.delete(id));
  }

  #send(type, id, payload) {
    if (this.#failure) return;
    const header = Buffer.allocUnsafe(HEADER_BYTES);
    header.writeUInt8(type);
    header.writeUInt32BE(id, 1);
    header.writeUInt32BE(payload?.length ?? 0, 5);
    // The frames of one tick leave in one system call.
    this.#output.cork();
    process.nextTick(() => this.#output.uncork());
    this.#output.write(header);
    if (payload) this.#output.write(payload);
  }

  #take(chunk) {
    if (this.#failure) return;
    this.#chunks.push(chunk);
    this.#buffered += chunk.length;
    if (this.#buffered < this.#needed) return;
    try {
      const rest = this.#dispatchFrames(Buffer.concat(this.#chunks));
      this.#chunks = [rest];
      this.#buffered = rest.length;
    } catch (error) {
      this.#onFault(error);
    }
  }

  #dispatchFrames(bytes) {
    let rest = bytes;
    for (;;) {
      const length = rest.length < HEADER_BYTES ? 0 : rest.readUInt32BE(5);
      if (length > MAX_PAYLOAD_BYTES) throw new Error('a frame is too long');
      this.#needed = HEADER_BYTES + length;
      if (rest.length < this.#needed) return rest;
      this.#dispatch(rest[0], rest.readUInt32BE(1), rest.subarray(HEADER_BYTES, this.#needed));
      rest = rest.subarray(this.#needed);
    }
  }

  #dispatch(type, id, payload) {
    if (type !== FRAME.open) return this.#streams.get(id)?.receive(type, payload);
    if (id % 2 === this.#nextId % 2 || this.#streams.has(id)) throw new Error('a stream id is taken');
    if (this.#streams.size >= MAX_STREAMS) return this.#send(FRAME.reset, id, Buffer.from('{}'));
    this.#onStream(this.#add(id), JSON.parse(payload));
  }
}
