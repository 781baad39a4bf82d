import type { Api } from '../wire.ts';

export function handshakeApi(mechanism: string): Api<{ code: number; offered: string[] }> {
  return {
    key: 17,
    version: 1,
    name: 'SaslHandshake',
    flexible: false,
    body: (w) => w.string(mechanism),
    read: (r) => ({ code: r.int16(), offered: r.array(() => r.string()).sort() }),
  };
}

export interface Challenge {
  readonly code: number;
  readonly message: string;
  readonly bytes: Buffer;
  /** 0 for a session without end. */
  readonly sessionMs: number;
}

export function authenticateApi(bytes: Uint8Array): Api<Challenge> {
  return {
    key: 36,
    version: 1,
    name: 'SaslAuthenticate',
    flexible: false,
    body: (w) => w.bytes(bytes),
    read: (r) => ({ code: r.int16(), message: r.string(), bytes: r.bytes(), sessionMs: r.int64() }),
  };
}
