import { callOf, effectError } from '../engine/operators/effect.ts';
import type { StillwellError } from '../model/errors.ts';
import type { Row } from '../model/record.ts';
import type { EffectNode } from '../plan/nodes.ts';
import type { Entry } from '../state/row-source.ts';
import type { SimulatedTask, Simulation } from './simulation.ts';

/** Makes one call at a time until every queue is empty. Input that a full queue held up may add more. */
export async function runEffects(simulation: Simulation): Promise<void> {
  for (let next = firstQueued(simulation); next !== undefined; next = firstQueued(simulation)) {
    const [{ task }, node, [id, row]] = next;
    task.settle(node, id, await attempt(node, row));
    simulation.settle();
  }
}

function firstQueued({ tasks }: Simulation): [SimulatedTask, EffectNode, Entry<Row>] | undefined {
  for (const simulated of tasks) {
    for (const node of simulated.subtopology.nodes.filter((node) => node.kind === 'effect')) {
      const [first] = simulated.rows.get(node.stores[0].name)?.range({ from: '', below: null, reverse: false }) ?? [];
      if (first !== undefined) return [simulated, node, first];
    }
  }
  return undefined;
}

/** Gives the error of a call that was given up. */
async function attempt(node: EffectNode, row: Row): Promise<StillwellError | undefined> {
  for (let attempts = 1; ; attempts++) {
    const { key, value, record } = callOf(node, row);
    try {
      await node.call(value, key, record, new AbortController().signal);
      return undefined;
    } catch (cause) {
      if (node.retries === Number.POSITIVE_INFINITY) throw cause;
      if (attempts > node.retries) return effectError(node, attempts, cause);
    }
  }
}
