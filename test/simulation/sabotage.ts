import { Task } from '../../src/engine/task.ts';
import { HostedTask } from '../../src/runtime/hosted-task.ts';

function replace(owner, name, make) {
  const original = owner[name];
  owner[name] = make(original);
  return () => Object.assign(owner, { [name]: original });
}

/** Ways to break the system, which show that the oracle can fail. Each gives what undoes it. */
export const sabotages = {
  /** The broker takes any epoch and any generation. */
  fencing({ broker }) {
    broker.fences = false;
    return [];
  },

  /** A task shows its rows when they are sealed, and does not wait for their commit. */
  'early-publish'() {
    const hosts = new WeakMap();
    return [
      replace(HostedTask.prototype, 'publish', (publish) => {
        return function (task, ...rest) {
          hosts.set(task, this);
          return publish.call(this, task, ...rest);
        };
      }),
      replace(Task.prototype, 'seal', (seal) => {
        return function () {
          const batch = seal.call(this);
          for (const [store, replica] of hosts.get(this)?.replicas ?? [])
            for (const [key, row] of batch.rows.get(store.name) ?? []) replica.apply(key, row);
          return batch;
        };
      }),
    ];
  },
};
