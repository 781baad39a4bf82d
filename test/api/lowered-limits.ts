import { onTestFinished } from 'vitest';
import { limits } from '../../src/model/limits.ts';

/** For this test alone, since reaching the real values takes seconds and gigabytes. */
export function lowerLimits(values) {
  const before = { ...limits };
  Object.assign(limits, values);
  onTestFinished(() => void Object.assign(limits, before));
}
