import { Console } from 'node:console';
import { planOf } from '../dsl/topology.ts';
import { StillwellError } from '../model/errors.ts';
import type { Plan } from '../plan/plan.ts';
import type { Settings } from './flags.ts';
import { importApp } from './import-app.ts';
import { unlessStopped } from './stop.ts';

/** Prints a view of the app's plan. Touches neither the log nor the state folder. */
export async function printPlan(
  app: string,
  { appId }: Settings,
  stop: AbortSignal,
  render: (plan: Plan) => string | Promise<string>,
): Promise<void> {
  // What the app logs must not end up in a redirected document.
  globalThis.console = new Console(process.stderr);
  const topology = await unlessStopped(importApp(app), stop);
  if (topology === undefined) throw new StillwellError('CLOSED', `stopped before ${app} had loaded`);
  process.stdout.write(`${(await render(planOf(topology, appId))).trimEnd()}\n`);
}
