import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

export interface Instance {
  readonly url: string;
  stop(): Promise<unknown>;
}

/** Runs the built command on an app of this folder, and resolves once it says where it answers. */
export async function runApp(app: string, flags: readonly string[]): Promise<Instance> {
  const args = [path('../../../dist/cli/main.js'), 'run', path(app), '--port', '0', ...flags];
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'ignore'] });
  const exited = once(child, 'exit');
  const stop = (): Promise<unknown> => {
    child.kill();
    return exited;
  };
  process.once('exit', () => child.kill());
  const [greeting] = await Promise.race([once(child.stdout, 'data'), exited]);
  const url = /http:\/\/[\w.]+:\d+/.exec(`${greeting}`)?.[0];
  if (url === undefined) throw new Error(`the instance did not start: node ${args.join(' ')}`);
  return { url, stop };
}

/** A GET, or with a body a POST. */
export async function ask<Answer>(url: string, body?: object): Promise<Answer> {
  const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(url, body && post);
  if (!response.ok) throw new Error(`${url} answered ${await response.text()}`);
  return (await response.json()) as Answer;
}

/** The median and the 95th percentile. */
export function spread(ms: readonly number[]): string {
  const sorted = ms.toSorted((a, b) => a - b);
  return [0.5, 0.95].map((share) => sorted[Math.floor((sorted.length - 1) * share)]?.toFixed(1)).join(' / ');
}
