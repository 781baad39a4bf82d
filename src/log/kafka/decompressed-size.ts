// None of these libraries takes a limit, and producers seldom state a frame's size. Block headers give a bound
// before any memory is taken. Data that ends inside a header throws.

/** A block starts with its size, as a varint. */
export function snappyBytes(block: Buffer): number {
  let bytes = 0;
  for (let at = 0; ; at++) {
    const byte = block.readUInt8(at);
    bytes += (byte & 0x7f) * 0x80 ** at;
    if (byte < 0x80 || at === 4) break;
  }
  // At best, three bytes stand for 64.
  if (bytes > (block.length * 64) / 3) throw new Error('a snappy block states a size that it cannot hold');
  return bytes;
}

export function lz4BytesMax(data: Buffer): number {
  let bytes = 0;
  for (let at = 0; at < data.length; ) {
    if (data.readUInt32LE(at) !== 0x184d2204) throw new Error('it is not an LZ4 frame');
    const flags = data.readUInt8(at + 4);
    const blockBytesMax = 256 << (2 * ((data.readUInt8(at + 5) >> 4) & 7));
    at += 7 + (flags & 0x08 ? 8 : 0) + (flags & 0x01 ? 4 : 0); // Content size, dictionary
    for (let header = data.readUInt32LE(at); header !== 0; header = data.readUInt32LE(at)) {
      const size = header & 0x7fffffff;
      const isStored = header !== size;
      bytes += isStored ? size : Math.min(blockBytesMax, size * 255);
      at += 4 + size + (flags & 0x10 ? 4 : 0); // Block checksum
    }
    at += 4 + (flags & 0x04 ? 4 : 0); // End mark, content checksum
  }
  return bytes;
}

/** RFC 8878, section 3.1.1. */
export function zstdBytesMax(data: Buffer): number {
  const blockBytesMax = 128 * 1024;
  let bytes = 0;
  for (let at = 0; at < data.length; ) {
    if (data.readUInt32LE(at) !== 0xfd2fb528) throw new Error('it is not a Zstandard frame');
    const flags = data.readUInt8(at + 4);
    const singleSegment = (flags >> 5) & 1;
    const dictionaryBytes = (1 << (flags & 3)) >> 1;
    const contentSizeBytes = flags >> 6 === 0 ? singleSegment : 1 << (flags >> 6);
    at += 5 + (singleSegment ? 0 : 1) + dictionaryBytes + contentSizeBytes;
    for (let isLast = 0; !isLast; ) {
      const header = data.readUIntLE(at, 3);
      const [isRun, isCompressed, size] = [(header & 6) === 2, (header & 6) === 4, header >> 3];
      bytes += isCompressed ? blockBytesMax : size;
      at += 3 + (isRun ? 1 : size);
      isLast = header & 1;
    }
    at += flags & 0x04 ? 4 : 0; // Content checksum
  }
  return bytes;
}
