import { parseDecimal, parseInteger } from '../../model/codecs/number-text.ts';
import type { SchemaShape } from '../../model/codecs/schema-shape.ts';
import { parseJson } from '../../model/json.ts';

/** Gives a cell's JSON form, or undefined for an absent field. */
export type CellReader = (cell: string) => unknown;

/** A cell that is not of its type stays text, for the schema to refuse. */
export function cellReader(shape: SchemaShape, required: boolean): CellReader {
  const types = shape.types();
  const empty = required && types.has('null') ? null : required && shape.takesFreeText() ? '' : undefined;
  if (types.size === 0 || shape.takesFreeText()) return (cell) => (cell === '' ? empty : cell);

  return (cell) => {
    const text = cell.trim();
    if (text === '') return empty;
    return typed(text, types) ?? (types.has('null') && /^null$/i.test(text) ? null : text);
  };
}

function typed(text: string, types: ReadonlySet<string>): unknown {
  if (types.has('boolean') && /^(?:true|false)$/i.test(text)) return text.length === 'true'.length;
  if ((types.has('object') || types.has('array')) && /^[[{]/.test(text)) return parseJson(text);
  if (types.has('number')) return parseDecimal(text);
  // 5.0 is 5. But 1.000 may be a thousand, and 1.23457E+11 is a spreadsheet's rounding.
  return types.has('integer') ? parseInteger(text.replace(/\.00?$/, '')) : undefined;
}
