import { writerIds } from '../../runtime/environment.ts';
import type { Runtime } from '../../runtime/runtime.ts';

/** The other instances, whose writes take turns with this one's. */
export interface Rivals {
  readonly writerIds: () => readonly string[];
  /** How long one of them may keep this instance's transaction waiting. */
  readonly patienceMs: number;
}

export function rivalsOf(runtime: Runtime): Rivals {
  const { plan, url, silenceTimeoutMs } = runtime.env;
  const others = () => (runtime.member?.hosts.hosts ?? []).filter((host) => host.url !== url);
  return {
    writerIds: () => others().map((host) => writerIds(plan.appId, host.url).writes),
    patienceMs: silenceTimeoutMs,
  };
}
