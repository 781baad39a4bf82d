import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../support/process.ts';
import { tempDir } from '../support/temp-dir.ts';

const wrong = [
  ['model', '../plan/plan.ts'],
  ['model/codecs', 'node:crypto'],
  ['model', '../disk/checksum.ts'],
  ['disk', '../state/replica.ts'],
  ['plan', '../state/replica.ts'],
  ['log/kafka', '../../runtime/pulse.ts'],
  ['log/embedded/cleaning', '../../../state/replica.ts'],
  ['engine/operators', '../../dsl/flow.ts'],
  ['runtime', '../query/scan.ts'],
  ['query', '../ingest/writes.ts'],
  ['ingest', '../app/service.ts'],
  ['app', '../api/server.ts'],
  ['api', '../launch.ts'],
  ['dsl', '../index.ts'],
  ['engine', '../testing.ts'],
  ['dsl', '../testing/driver.ts'],
  ['dsl', 'stillwell'],
  ['testing', '../runtime/runtime.ts'],
  ['testing', 'lmdb'],
  ['log', 'kafkajs'],
  ['log/embedded', 'kafkajs/src/cluster/index.js'],
  ['state', 'lmdb'],
  ['log/kafka', 'lmdb'],
  ['app', '@fastify/swagger'],
  ['cli', 'fastify'],
];
const right = [
  ['engine/operators', '../../state/open-store.ts'],
  ['dsl', '../model/codecs/index.ts'],
  ['app', '../state/lmdb/lmdb-folder.ts'],
  ['log/kafka', 'kafkajs'],
  ['log/embedded', 'lmdb'],
  ['state/lmdb', 'lmdb'],
  ['api/operations', 'fastify'],
  ['cli', '../launch.ts'],
  ['.', './testing/driver.ts'],
  ...['dsl/flow', 'engine/task', 'state/replica', 'log/records/batch-writer', 'model/copy'].map((path) => [
    'testing',
    `../${path}.ts`,
  ]),
];

test('the linter refuses each import that breaks the layering, and no other', () => {
  const cwd = tempDir();
  copyFileSync(join(root, 'biome.json'), join(cwd, 'biome.json'));
  const files = [...wrong, ...right].map(([folder, source], n) => {
    const file = `src/${folder}/case-${n}.ts`;
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), `import { thing } from '${source}';\n\nthing();\n`);
    return file;
  });
  const args = ['lint', '--vcs-enabled=false', '--reporter=github', '--max-diagnostics=none', 'src'];
  const { status, stdout } = spawnSync(join(root, 'node_modules/.bin/biome'), args, { cwd, encoding: 'utf8' });
  const refusals = stdout.split('\n').filter((line) => /^::error .*noRestrictedImports/.test(line));
  expect([...wrong, ...right].filter((_, n) => refusals.some((line) => line.includes(files[n])))).toEqual(wrong);
  expect(status).toBe(1);
});
