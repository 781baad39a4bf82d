import { codec, topology } from 'stillwell';

const app = topology('word-count', { key: codec.string(), value: codec.string() });

const lines = app.stream('lines');

const counts = lines
  .flatMapValues((line) => line.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [])
  .groupBy((word) => word)
  .count({ store: 'word-counts' });

counts.toStream().to('word-count-updates');

export default app.typed(lines, counts);
