import { DataError } from './errors.ts';

/**
 * Encoded data. A string stands for its UTF-8 bytes, so that text goes from a codec into a record batch
 * with no buffer in between.
 */
export type Payload = Uint8Array | string;

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export function bytesOf(payload: Payload): Uint8Array {
  return typeof payload === 'string' ? encoder.encode(payload) : payload;
}

export function textOf(payload: Payload): string {
  if (typeof payload === 'string') return payload;
  try {
    return decoder.decode(payload);
  } catch (cause) {
    throw new DataError('is not valid UTF-8', [], { cause });
  }
}
