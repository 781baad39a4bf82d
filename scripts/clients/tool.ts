import { Child } from '../cluster/child.ts';
import type { Trial } from '../cluster/trial.ts';

/** Runs a program to its end, and gives all that it printed. Unless its status is 0, that is the error. */
export async function runTool(trial: Trial, name: string, program: string, args: readonly string[]): Promise<string> {
  trial.signal.throwIfAborted();
  const child = new Child(name, program, args, trial.logFile(name));
  trial.atEnd(() => child.stop());
  const how = await child.ended;
  if (how === 'ended with status 0') return child.log();
  throw new Error(`${name} ${how}:\n${child.log()}`);
}
