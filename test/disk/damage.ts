import { closeSync, openSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync, writeSync } from 'node:fs';

/** Writes in place, so that a process which has the file mapped sees it too. */
export function overwrite(file, at, bytes) {
  const fd = openSync(file, 'r+');
  writeSync(fd, bytes, 0, bytes.length, at);
  closeSync(fd);
}

/** Also in pages that are no longer in use, so that the one which is cannot be missed. */
export function replaceText(file, text, replacement) {
  const content = readFileSync(file);
  if (!content.includes(text)) throw new Error(`${file} does not hold ${text}`);
  for (let at = content.indexOf(text); at >= 0; at = content.indexOf(text, at + 1)) {
    overwrite(file, at, Buffer.from(replacement));
  }
}

const half = (file) => Math.floor(statSync(file).size / 2);

/** What may befall any LMDB file. */
export const damages = {
  missing: (file) => rmSync(file),
  'cut to nothing': (file) => truncateSync(file, 0),
  'cut to 100 bytes': (file) => truncateSync(file, 100),
  'cut to 8 KB': (file) => truncateSync(file, 8192),
  'cut to half': (file) => truncateSync(file, half(file)),
  'replaced by text': (file) => writeFileSync(file, 'not a store\n'.repeat(9000)),
  'zeroed from the middle': (file) => overwrite(file, half(file), Buffer.alloc(half(file))),
  'overwritten from the middle': (file) => overwrite(file, half(file), Buffer.alloc(half(file), 0xa5)),
};
