// Runs an app in a small file system until that is full, frees some space, and prints what was kept.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codec, start, topology } from 'stillwell';

const [folder, id, brokers] = process.argv.slice(2);
const logger = { debug() {}, info() {}, warn() {}, error() {} };
const options = { stateDir: join(folder, 'state'), logger, bufferMib: 1, commitInterval: 10, brokers };
const app = topology(id, { key: codec.string(), value: codec.string() });
app.table(`${id}.in`, { partitions: 1, store: 'rows' });

const ballast = join(folder, 'ballast');
function fill() {
  try {
    writeFileSync(ballast, Buffer.alloc(64 << 20));
  } catch (error) {
    if (error.code !== 'ENOSPC') throw error;
  }
}
const failures = [];
const note = ({ code, message }) => failures.push(`${code}: ${message}`);
const startFull = () =>
  start(app, options)
    .then((handle) => handle.close())
    .catch(note);

fill();
await startFull();
rmSync(ballast);

const handle = await start(app, options);
let acknowledged = 0;
async function write() {
  await handle.produce(`${id}.in`, [{ key: `${acknowledged}`, value: 'v'.repeat(100_000) }]);
  acknowledged++;
  await handle.store('rows').get('0', { after: 'now', timeout: '60s' });
}
await write();
fill();
// On Kafka it is the store that fails, which ends the instance.
const ended = handle.closed.catch(note);
try {
  for (;;) await write();
} catch (error) {
  if (brokers === undefined) note(error);
}
await handle.close().catch(() => {});
await ended;
rmSync(ballast);

const again = await start(app, options);
const kept = [];
for await (const { key } of again.store('rows').scan({ after: 'now', timeout: '60s' })) kept.push(Number(key));
await again.close();
console.log(JSON.stringify({ failures, acknowledged, kept: kept.sort((a, b) => a - b) }));
