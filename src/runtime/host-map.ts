import type { GroupDescription } from '../log/group.ts';
import { type AssignmentData, decodeData, type MemberData, parseTaskId } from './member-data.ts';

export interface Host extends MemberData, AssignmentData {
  readonly id: string;
}

/** Who hosts what, as the group last stood when it was stable. */
export class HostMap {
  readonly hosts: readonly Host[];
  readonly #owners = new Map<string, string[]>();

  constructor(group?: GroupDescription) {
    this.hosts = (group?.stable ? group.members : []).map(({ memberId, data, assignment }) => ({
      id: memberId,
      ...decodeData<MemberData>(data),
      ...decodeData<AssignmentData>(assignment),
    }));
    for (const { url, shapes, active } of this.hosts) {
      for (const { name, partition } of active.map(parseTaskId)) {
        for (const store of shapes.find((shape) => shape.name === name)?.stores ?? []) {
          const urls = this.#owners.get(store) ?? [];
          urls[partition] = url;
          this.#owners.set(store, urls);
        }
      }
    }
  }

  /** The URL of a partition's active owner. */
  ownerOf(store: string, partition: number): string | undefined {
    return this.#owners.get(store)?.[partition];
  }
}
