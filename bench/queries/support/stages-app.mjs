import { codec, topology } from 'stillwell';

const app = topology('stages', { key: codec.string(), value: codec.json() });

// A record's value lists the keys that it takes on its way, so that each stage lands on another partition.
for (const stages of [0, 1, 2]) {
  let stream = app.stream(`${process.env.STILLWELL_APP_ID}-in-${stages}`, { partitions: 4, writable: true });
  for (let stage = 1; stage <= stages; stage++)
    stream = stream.selectKey((keys) => keys[stage]).repartition({ name: `stage-${stage}-of-${stages}` });
  stream.toTable({ store: `rows-${stages}` });
}

export default app;
