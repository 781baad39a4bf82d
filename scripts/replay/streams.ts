import { createInterface } from 'node:readline';
import { type Case, replayCase } from './replay-case.ts';

// Reads cases as JSON lines, and prints what the test driver makes of each.

for await (const line of createInterface({ input: process.stdin })) {
  if (line.trim() === '') continue;
  let id: string | null = null;
  try {
    const given: Case = JSON.parse(line.trim());
    id = given.id;
    console.log(JSON.stringify(replayCase(given)));
  } catch (error) {
    console.log(JSON.stringify({ id, error: error instanceof Error ? error.message : String(error) }));
  }
}
