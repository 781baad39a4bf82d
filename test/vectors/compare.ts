import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

export const parseLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** What Kafka Streams made of random inputs. */
export const vectors = parseLines(gunzipSync(readFileSync(new URL('vectors.jsonl.gz', import.meta.url))).toString());

const spelling = ({ topic, key, window, value, timestamp }) =>
  JSON.stringify([topic, key, window?.start, window?.end, value, timestamp]);

/** The part of a result that must agree under a vector's way of comparing. */
export function comparable(compare, { outputs, emitted, stores }) {
  if (compare === 'final') {
    const last = new Map(outputs.map(({ key, value }) => [key, value]));
    return { stores, final: Object.fromEntries([...last].filter(([, value]) => value !== null)) };
  }
  const left = outputs.map(spelling);
  const caused = emitted.map((count) => left.splice(0, count));
  return { stores, left, caused: compare === 'exact' ? caused : caused.map((group) => group.toSorted()) };
}
