const integer = /^[+-]?\d{1,309}$/;
const decimal = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

/**
 * Reads decimal text as `parseJson` would, so an integer beyond 2^53 is a bigint. Undefined for what `Number`
 * would misread: '', ' ', '0x10', '1e999'.
 */
export function parseDecimal(text: string): number | bigint | undefined {
  const number = decimal.test(text) ? Number(text) : Number.NaN;
  if (!Number.isFinite(number)) return undefined;
  return Number.isSafeInteger(number) || !integer.test(text) ? number : BigInt(text);
}

export function parseInteger(text: string): number | bigint | undefined {
  return integer.test(text) ? parseDecimal(text) : undefined;
}
