import { gunzipSync } from 'node:zlib';
import { limits } from '../../model/limits.ts';
import { attribute, field, lengthExcludesBytes, stampChecksum } from '../records/batch-header.ts';
import { lz4BytesMax, snappyBytes, zstdBytesMax } from './decompressed-size.ts';

const xerialMagic = Buffer.from('\x82SNAPPY\0', 'latin1');
const xerialHeaderBytes = 16;

// Native libraries, which most apps never need.
const snappy = lazily(() => import('snappy'));
const lz4 = lazily(() => import('lz4-napi'));
const zstd = lazily(() => import('@mongodb-js/zstd'));

/** Gives the same batch, uncompressed. */
export async function decompressBatch(batch: Buffer): Promise<Buffer> {
  const attributes = batch.readInt16BE(field.attributes);
  const records = await decompress(attributes & attribute.compression, batch.subarray(field.records));
  const plain = Buffer.concat([batch.subarray(0, field.records), records]);
  plain.writeInt32BE(plain.length - lengthExcludesBytes, field.length);
  plain.writeInt16BE(attributes & ~attribute.compression, field.attributes);
  stampChecksum(plain);
  return plain;
}

/** In this thread where the library allows: most batches take less time than a trip to the thread pool. */
async function decompress(codec: number, data: Buffer): Promise<Buffer> {
  switch (codec) {
    case 1:
      return gunzip(data);
    case 2:
      return unsnappy(data);
    case 3:
      checkSize(lz4BytesMax(data));
      return (await lz4()).decompressFrameSync(data);
    case 4:
      checkSize(zstdBytesMax(data));
      return (await zstd()).decompress(data);
    default:
      throw new Error(`its compression type ${codec} is unknown; have its producer use gzip, snappy, lz4 or zstd`);
  }
}

function gunzip(data: Buffer): Buffer {
  try {
    return gunzipSync(data, { maxOutputLength: limits.decompressedBatchBytesMax });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE' ? tooLarge() : error;
  }
}

/** Keeps no object for each block, since there may be millions. */
async function unsnappy(data: Buffer): Promise<Buffer> {
  let bytes = 0;
  for (const block of snappyBlocks(data)) bytes += snappyBytes(block);
  checkSize(bytes);
  const { uncompressSync } = await snappy();
  const plain = Buffer.allocUnsafe(bytes);
  let at = 0;
  for (const block of snappyBlocks(data)) at += (uncompressSync(block, { asBuffer: true }) as Buffer).copy(plain, at);
  return plain.subarray(0, at);
}

/** librdkafka writes one raw block; Java writes a header, then blocks with their lengths. */
function* snappyBlocks(data: Buffer): Generator<Buffer> {
  if (!data.subarray(0, xerialMagic.length).equals(xerialMagic)) return yield data;
  for (let at = xerialHeaderBytes; at < data.length; ) {
    const end = at + 4 + data.readUInt32BE(at);
    yield data.subarray(at + 4, end);
    at = end;
  }
}

function checkSize(bytes: number): void {
  if (bytes > limits.decompressedBatchBytesMax) throw tooLarge();
}

function tooLarge(): Error {
  return new Error(
    `decompressed, it may pass the limit of ${limits.decompressedBatchBytesMax} bytes; have its producer write smaller batches`,
  );
}

function lazily<Library>(load: () => Promise<Library>): () => Promise<Library> {
  let loading: Promise<Library> | undefined;
  return () => (loading ??= load());
}
