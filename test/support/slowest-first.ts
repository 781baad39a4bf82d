import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** The files that start brokers or processes. One that began last would leave the other workers idle. */
const slow = [
  /kafka\/failover/,
  /cli\/cluster-script/,
  /test\/simulation\//,
  /test\/cluster\//,
  /kafka\/security\/(broker|tokens)/,
  /cli\/run/,
  /broker-faults/,
  /test\/(cli|types)\//,
];

function rank({ moduleId }: TestSpecification) {
  const index = slow.findIndex((pattern) => pattern.test(moduleId));
  return index < 0 ? slow.length : index;
}

export class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}
