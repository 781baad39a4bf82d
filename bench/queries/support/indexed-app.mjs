import { codec, topology } from 'stillwell';

const app = topology('indexed');

app.table('people', {
  key: codec.int32(),
  value: codec.json(),
  store: 'people',
  indexes: {
    email: { key: codec.string(), of: ({ email }) => email },
    total: { key: codec.float64(), of: ({ total }) => total },
  },
});

export default app;
