import type { StoreKey } from '../codec.ts';
import { StillwellError } from '../errors.ts';
import { numberOfStoreKey, storeKeyOfNumber } from './float64.ts';
import type { JsonObject } from './json-data.ts';
import { checkText, refusePrefix, storeKeyOfText, textOfStoreKey } from './store-key.ts';

// All of these take checked JSON data.

/** RFC 8785, which takes its numbers and escapes from `JSON.stringify` and sorts fields as `sort` does. */
export function canonicalJson(key: unknown): string {
  if (typeof key !== 'object' || key === null) return JSON.stringify(typeof key === 'string' ? checkText(key) : key);
  if (Array.isArray(key)) return `[${key.map(canonicalJson).join(',')}]`;
  const object = key as JsonObject;
  return `{${fieldsOf(object)
    .map((name) => `${canonicalJson(name)}:${canonicalJson(object[name])}`)
    .join(',')}}`;
}

function fieldsOf(object: JsonObject): string[] {
  return Object.keys(object)
    .filter((name) => object[name] !== undefined)
    .sort();
}

/** Types sort in this order. `end` closes a string, an array or an object, so the shorter one comes first. */
const tag = {
  end: '\0',
  null: '\x01',
  false: '\x02',
  true: '\x03',
  number: '\x04',
  string: '\x05',
  array: '\x06',
  object: '\x07',
};

export function storeKeyOfJson(key: unknown): StoreKey {
  if (typeof key === 'string' || Array.isArray(key)) return storePrefixOfJson(key) + tag.end;
  if (typeof key === 'number') return tag.number + storeKeyOfNumber(key);
  if (typeof key === 'boolean') return key ? tag.true : tag.false;
  if (key === null) return tag.null;
  let stored = tag.object;
  for (const name of fieldsOf(key as JsonObject))
    stored += storeKeyOfJson(name) + storeKeyOfJson((key as JsonObject)[name]);
  return stored + tag.end;
}

export function storePrefixOfJson(prefix: unknown): StoreKey {
  // Bytes 0 and 1 take two bytes each, in the same order, so that no string holds an `end`.
  if (typeof prefix === 'string') {
    return tag.string + storeKeyOfText(prefix).replaceAll('\x01', '\x01\x02').replaceAll('\0', '\x01\x01');
  }
  return Array.isArray(prefix) ? tag.array + prefix.map(storeKeyOfJson).join('') : refusePrefix();
}

export function jsonOfStoreKey(key: StoreKey): unknown {
  let at = 0;

  function untilEnd<T>(read: () => T): T[] {
    const items: T[] = [];
    while (key[at] !== tag.end) items.push(read());
    at++;
    return items;
  }

  function next(): unknown {
    switch (key[at++]) {
      case tag.null:
        return null;
      case tag.false:
        return false;
      case tag.true:
        return true;
      case tag.number:
        at += 8;
        return numberOfStoreKey(key, at - 8);
      case tag.string: {
        const escaped = key.slice(at, key.indexOf(tag.end, at));
        at += escaped.length + 1;
        return textOfStoreKey(escaped.replaceAll('\x01\x01', '\0').replaceAll('\x01\x02', '\x01'));
      }
      case tag.array:
        return untilEnd(next);
      case tag.object:
        return Object.fromEntries(untilEnd(() => [next(), next()]));
      default:
        throw new StillwellError(
          'STATE_MISMATCH',
          'a stored key was not written by the json codec; restore the key codec that wrote it',
        );
    }
  }

  return next();
}
