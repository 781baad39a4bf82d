import { writerIds } from '../../runtime/environment.ts';
import type { Runtime } from '../../runtime/runtime.ts';

/** The other instances, whose writes take turns with this one's. */
export interface Rivals {
  /** How long one of them may keep the turn. */
  readonly patienceMs: number;
  /** Starts to abort their open transactions. */
  fence(): void;
}

export function rivalsOf(runtime: Runtime): Rivals {
  const { plan, log, logger, url, silenceTimeoutMs } = runtime.env;
  return {
    patienceMs: silenceTimeoutMs,
    // A reader cannot see whose transaction is open. The others only have to send theirs again.
    fence() {
      logger.warn({ topic: plan.topics.idempotency }, "a write is held up; fencing the other instances' writes");
      for (const host of runtime.member?.hosts.hosts ?? [])
        if (host.url !== url) log.claim(writerIds(plan.appId, host.url).writes).catch(() => {});
    },
  };
}
