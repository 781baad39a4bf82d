// `npm run bench:queries -- NAME` runs the script of that name in this folder, against the built package.
import { readdirSync } from 'node:fs';

const files = readdirSync(new URL('.', import.meta.url));
const names = files.filter((file) => file.endsWith('.ts') && file !== 'main.ts').map((file) => file.slice(0, -3));
const name = process.argv[2] ?? '';

if (names.includes(name)) await import(`./${name}.ts`);
else {
  console.error(`usage: npm run bench:queries -- ${names.join('|')}`);
  process.exitCode = 2;
}
