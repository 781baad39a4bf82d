import { codec, topology } from 'stillwell';

const { APP } = process.env;
const app = topology(APP);
const table = (store, key, value) => app.table(`${APP}-${store}`, { key, value, store, partitions: 3, writable: true });

table('signed', codec.int32(), codec.string());
table('names', codec.string(), codec.string());
table('large', codec.int64(), codec.int64());
table('blobs', codec.bytes(), codec.bytes());

export default app;
