import { quoted } from '../ingest/refusal.ts';
import { StillwellError } from '../model/errors.ts';
import type { Plan, StorePlan } from '../plan/plan.ts';

/** In order of name, so that reordering an app's operators does not change its spec. */
export function exposedStores(plan: Plan): StorePlan[] {
  return [...plan.stores.values()].filter((store) => store.expose).sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** A hidden store is refused in the same words as one that does not exist. */
export function exposedStore(plan: Plan, name: string): StorePlan {
  const store = plan.stores.get(name);
  if (store?.expose) return store;
  const names = exposedStores(plan).map((each) => each.name);
  const others = names.length > 0 ? `the stores are ${names.join(', ')}` : 'this app serves none';
  throw new StillwellError('STORE_NOT_FOUND', `there is no store ${quoted(name)}; ${others}`);
}
