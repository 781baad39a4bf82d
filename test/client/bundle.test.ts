import { readFile } from 'node:fs/promises';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { root } from '../support/process.ts';

test('the built client holds and imports nothing of the server, of Node.js or of any package', async () => {
  const { metafile } = await build({
    stdin: { contents: "export * from 'stillwell/client';", resolveDir: root },
    absWorkingDir: root,
    tsconfigRaw: {},
    bundle: true,
    format: 'esm',
    write: false,
    metafile: true,
  });
  const files = Object.keys(metafile.inputs).filter((file) => file !== '<stdin>');
  expect(files.filter((file) => !file.startsWith('dist/'))).toEqual([]);
  // The bundler heads each module with its path.
  const texts = await Promise.all(files.map((file) => readFile(root + file, 'utf8')));
  const modules = texts.flatMap((text) => [...text.matchAll(/^\/\/ (\S+\.\w+)$/gm)].map(([, path]) => path));
  expect(modules).toContain('src/client/client.ts');
  expect(modules.filter((path) => !/^src\/(client|model)\//.test(path))).toEqual([]);
});
