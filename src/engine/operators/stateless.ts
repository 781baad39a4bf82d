import { StillwellError } from '../../model/errors.ts';
import type { StatelessNode } from '../../plan/nodes.ts';
import { type Emit, settled } from '../operator.ts';

/** An absent key or value, such as an optional field, is a null. */
export function stateless({ kind, callback }: StatelessNode, emit: Emit): Emit {
  switch (kind) {
    case 'filter':
      return (key, value, timestamp) => {
        if (settled(callback(value, key), 'filter()')) emit(key, value, timestamp);
      };
    case 'map':
      return (key, value, timestamp) => emitPair(settled(callback(value, key), 'map()'), timestamp, emit);
    case 'map-values':
      return (key, value, timestamp) => emit(key, settled(callback(value, key), 'mapValues()') ?? null, timestamp);
    case 'select-key':
      return (key, value, timestamp) => emit(settled(callback(value, key), 'groupBy()') ?? null, value, timestamp);
  }
}

function emitPair(pair: unknown, timestamp: number, emit: Emit): void {
  if (typeof pair !== 'object' || pair === null || !('key' in pair && 'value' in pair)) {
    throw new StillwellError('CALLBACK_FAILED', 'the callback of map() must return { key, value }');
  }
  emit(pair.key ?? null, pair.value ?? null, timestamp);
}
