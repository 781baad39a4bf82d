import { request } from 'undici';

/** With no answer in time the status is `timeout`; `refused` and `broken` are what became of the connection. */
export interface Answer<Body> {
  readonly status: number | 'timeout' | 'refused' | 'broken';
  readonly body?: Body & { readonly code?: string };
}

/** A GET, or with `json` a POST. It never rejects, and never asks twice. */
export async function ask<Body>(url: string, timeoutMs: number, json?: unknown): Promise<Answer<Body>> {
  const signal = AbortSignal.timeout(timeoutMs);
  const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(json) };
  try {
    const { statusCode, body } = await request(url, { signal, ...(json === undefined ? {} : post) });
    const text = await body.text();
    return { status: statusCode, body: text === '' ? undefined : JSON.parse(text) };
  } catch (error) {
    if (signal.aborted) return { status: 'timeout' };
    return { status: (error as NodeJS.ErrnoException).code === 'ECONNREFUSED' ? 'refused' : 'broken' };
  }
}
