export {
  type DriverOptions,
  type InputRecord,
  type OutputRecord,
  type TestDriver,
  testDriver,
} from './testing/driver.ts';
export type { TestStore } from './testing/test-store.ts';
