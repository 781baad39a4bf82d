import type { HttpOptions } from '../app/access-options.ts';
import { type Flag, last, text, yesOrNo } from './flag-values.ts';

/** A variable cannot be repeated, so commas and spaces separate too. */
function list(texts: readonly string[], name: string): string[] {
  return texts.flatMap((value) => text(value.trim(), name).split(/\s*,\s*|\s+/));
}

export const httpFlags: { readonly [Name in keyof HttpOptions]-?: Flag<HttpOptions[Name]> } = {
  token: { value: 'secret', help: 'may read and write; repeatable; prefer the variable', parse: list },
  readToken: { value: 'secret', help: 'may only read; repeatable; prefer the variable', parse: list },
  allowAnonymous: { help: 'listen beyond loopback without a token', parse: last(yesOrNo) },
  allowHost: { value: 'name', help: 'without a token, also answer to this name; repeatable', parse: list },
  cors: { value: 'origin', help: 'let web pages of this origin call; repeatable', parse: list },
  httpsCert: { value: 'file', help: 'serve HTTPS with this PEM certificate', parse: last(text) },
  httpsKey: { value: 'file', help: 'its private key', parse: last(text) },
  httpsCa: { value: 'file', help: "trust these authorities for other instances' certificates", parse: last(text) },
};
