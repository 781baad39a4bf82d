import { quoted } from '../ingest/refusal.ts';
import type { AnyCodec } from '../model/codec.ts';
import { inField } from './field.ts';
import { badRequest } from './problem.ts';

/**
 * A URL's parameters, read strictly, because one that is misspelt, repeated or garbled would change the
 * answer without a sign. Fastify's parser lets bad escapes through, and a host server may have replaced it.
 */
export class QueryString {
  static readonly empty = new QueryString(new Map());
  readonly #values: ReadonlyMap<string, readonly string[]>;

  private constructor(values: ReadonlyMap<string, readonly string[]>) {
    this.#values = values;
  }

  static of(url: string, known: readonly string[]): QueryString {
    const start = url.indexOf('?') + 1;
    if (start === 0) return QueryString.empty;

    const values = new Map<string, string[]>();
    for (const pair of url.slice(start).split('&')) {
      if (pair === '') continue;
      const end = pair.includes('=') ? pair.indexOf('=') : pair.length;
      const name = decode(pair.slice(0, end), "a parameter's name");
      if (!known.includes(name)) {
        throw badRequest(`${quoted(name)} is no parameter of this route, which takes ${known.join(', ') || 'none'}`);
      }
      const list = values.get(name) ?? [];
      list.push(decode(pair.slice(end + 1), name));
      values.set(name, list);
    }
    return new QueryString(values);
  }

  with(name: string, value: string): QueryString {
    return new QueryString(new Map(this.#values).set(name, [value]));
  }

  /** The first parameter that was given and is not among these. */
  firstBeyond(names: readonly string[]): string | undefined {
    for (const name of this.#values.keys()) if (!names.includes(name)) return name;
    return undefined;
  }

  all(name: string): readonly string[] | undefined {
    return this.#values.get(name);
  }

  text(name: string): string | undefined {
    const values = this.#values.get(name);
    if (values && values.length > 1) throw badRequest(`${name} is given ${values.length} times; give it once`);
    return values?.[0];
  }

  key(name: string, codec: AnyCodec): unknown {
    const text = this.text(name);
    return text === undefined ? undefined : inField(name, () => codec.fromText(text));
  }

  choice<const T extends string>(name: string, choices: readonly T[]): T | undefined {
    const text = this.text(name);
    if (text === undefined || choices.includes(text as T)) return text as T | undefined;
    throw badRequest(`${name} is ${quoted(text)}; it must be ${choices.join(' or ')}`);
  }

  /** The bare name counts as true. */
  flag(name: string): boolean {
    return this.text(name) === '' || this.choice(name, ['true', 'false']) === 'true';
  }

  time(name: string): number | undefined {
    return this.integer(name, 0, Number.MAX_SAFE_INTEGER);
  }

  integer(name: string, min: number, max: number): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw badRequest(`${name} is ${quoted(text)}; it must be a whole number from ${min} to ${max}`);
  }
}

function decode(text: string, subject: string): string {
  try {
    return decodeURIComponent(text.replaceAll('+', ' '));
  } catch {
    throw badRequest(`${subject} is not percent-encoded UTF-8; write a % as %25`);
  }
}
