import type { GroupDescription } from '../log/group.ts';
import { type AssignmentData, decodeData, type MemberData, parseTaskId } from './member-data.ts';

export interface Host extends MemberData, AssignmentData {
  readonly id: string;
}

/** Who hosts what, as the group last stood when it was stable. */
export class HostMap {
  readonly hosts: readonly Host[];
  readonly #owners = new Map<string, Host[]>();

  constructor(group?: GroupDescription) {
    this.hosts = (group?.stable ? group.members : []).map(({ memberId, data, assignment }) => ({
      id: memberId,
      ...decodeData<MemberData>(data),
      ...decodeData<AssignmentData>(assignment),
    }));
    for (const host of this.hosts) {
      for (const { name, partition } of host.active.map(parseTaskId)) {
        for (const store of host.shapes.find((shape) => shape.name === name)?.stores ?? []) {
          const owners = this.#owners.get(store) ?? [];
          owners[partition] = host;
          this.#owners.set(store, owners);
        }
      }
    }
  }

  /** A partition's active owner. */
  ownerOf(store: string, partition: number): Host | undefined {
    return this.#owners.get(store)?.[partition];
  }
}
