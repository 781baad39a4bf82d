import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { folderWith } from '../cli/app-folder.ts';
import { root, spawnInstance, spawnProgram } from '../support/process.ts';

test("the README's app gives the answer that it shows", async () => {
  const section = readFileSync(`${root}README.md`, 'utf8').split('## An app')[1];
  const [app, commands] = ['ts', 'sh'].map((language) => section.split(`\`\`\`${language}\n`)[1].split('```')[0]);
  const [, answer] = /The answer starts with `(.+?)`/.exec(section);

  const instance = await spawnInstance('shop.ts', [], { cwd: folderWith({ 'shop.ts': app }) });
  await instance.ready;
  const { stdout } = await spawnProgram('sh', ['-c', commands.replaceAll('localhost:7070', instance.url)]).exited;
  expect(stdout).toContain(answer);
});
