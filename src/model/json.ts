import { DataError, messageOf } from './errors.ts';

const mayHoldLongInteger = /(?:^|[\s,:[-])\d{16}/;
const escapeQuoteOrNumber = /\\.|"|-?\d[\d.eE+-]*/g;
/** A longer literal is Infinity, which every codec refuses, so it is not worth a bigint. */
const longInteger = /^-?\d{16,309}$/;

type Container = Record<string, unknown>;

/** `JSON.parse`, except that an integer literal beyond 2^53 gives a bigint. Bad syntax is a `DataError`. */
export function parseJson(text: string): unknown {
  const rounded = parseRounding(text);
  if (!mayHoldLongInteger.test(text)) return rounded;
  const quoted = quoteLongIntegers(text);
  return quoted.length === text.length ? rounded : withBigints(rounded, JSON.parse(quoted));
}

export function parseRounding(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new DataError(`is not valid JSON: ${messageOf(cause)}`, [], { cause });
  }
}

function quoteLongIntegers(validJson: string): string {
  let inString = false;
  return validJson.replace(escapeQuoteOrNumber, (token) => {
    if (token === '"') inString = !inString;
    return inString || !longInteger.test(token) || Number.isSafeInteger(Number(token)) ? token : `"${token}"`;
  });
}

/** Both trees come from `JSON.parse`, so they differ only at the long integers. Any depth is safe. */
function withBigints(rounded: unknown, quoted: unknown): unknown {
  const root = { value: rounded };
  const pending: [Container, Container][] = [[root, { value: quoted }]];
  for (let pair = pending.pop(); pair !== undefined; pair = pending.pop()) {
    const [target, source] = pair;
    for (const name of Object.keys(target)) {
      const member = target[name];
      const twin = source[name];
      if (typeof member === 'number' && typeof twin === 'string') target[name] = BigInt(twin);
      else if (typeof member === 'object' && member !== null) pending.push([member as Container, twin as Container]);
    }
  }
  return root.value;
}
