import { codec, topology } from 'stillwell';

const { APP } = process.env;
const app = topology(APP);

const notes = app.stream(`${APP}-notes`, { key: codec.string(), value: codec.string(), partitions: 3, writable: true });
notes.to(`${APP}-copies`);
notes.groupByKey().count({ store: 'notes' });

export default app;
